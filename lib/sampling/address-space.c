#include "sampling/address-space.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/binary-search.h"

static struct space **slot_of(struct spaces *spaces, uint32_t pid)
{
	uint64_t *position = map_at(&spaces->by_pid, pid, 0);

	if (!*position) {
		*position = spaces->by_pid.count;
		GROW(spaces->processes, spaces->capacity, spaces->by_pid.count);
		spaces->processes[*position - 1] = NULL;
	}
	return &spaces->processes[*position - 1];
}

static void drop_space(struct spaces *spaces, struct space **space)
{
	if (*space && !--(*space)->users) {
		spaces->mapping_count -= (*space)->count;
		free((*space)->mappings);
		free(*space);
	}
	*space = NULL;
}

static struct space *copy_on_write(struct spaces *spaces, struct space **space)
{
	if (*space && (*space)->users == 1)
		return *space;

	struct space *own = xcalloc(1, sizeof *own);

	own->users = 1;
	own->program = *space ? (*space)->program : NULL;
	own->count = *space ? (*space)->count : 0;
	GROW(own->mappings, own->capacity, own->count);
	if (*space)
		memcpy(own->mappings, (*space)->mappings, own->count * sizeof *own->mappings);
	spaces->mapping_count += own->count;
	drop_space(spaces, space);
	return *space = own;
}

/* The position of the first mapping that ends above the address. */
static size_t first_above(const struct space *space, uint64_t address)
{
	return SEARCH_UP_TO(space->mappings, space->count, end, address);
}

static bool insert(struct space *space, struct mapping mapping)
{
	const struct mapping *old = space->mappings;
	const size_t first = first_above(space, mapping.start);
	struct mapping pieces[3];
	size_t last = first, count = 0;

	while (last < space->count && old[last].start < mapping.end)
		last++;
	if (last > first && old[first].start < mapping.start) {
		pieces[count] = old[first];
		pieces[count++].end = mapping.start;
	}
	pieces[count++] = mapping;
	if (last > first && old[last - 1].end > mapping.end) {
		pieces[count] = old[last - 1];
		pieces[count].offset += mapping.end - pieces[count].start;
		pieces[count++].start = mapping.end;
	}

	const size_t tail = space->count - last;

	if (first + count + tail > LIMIT_MAPPINGS)
		return false;
	space->count = first + count + tail;
	GROW(space->mappings, space->capacity, space->count);
	memmove(space->mappings + first + count, space->mappings + last, tail * sizeof *pieces);
	memcpy(space->mappings + first, pieces, count * sizeof *pieces);
	return true;
}

void spaces_map(struct spaces *spaces, uint32_t pid, struct mapping mapping)
{
	if (mapping.end <= mapping.start || spaces->mapping_count >= LIMIT_ALL_MAPPINGS) {
		spaces->ignored += mapping.end > mapping.start;
		return;
	}

	struct space *space = copy_on_write(spaces, slot_of(spaces, pid));

	if (!space->program)
		space->program = mapping.module;
	spaces->mapping_count -= space->count;
	spaces->ignored += !insert(space, mapping);
	spaces->mapping_count += space->count;
}

void spaces_fork(struct spaces *spaces, uint32_t parent, uint32_t child)
{
	struct space *shared = *slot_of(spaces, parent);
	struct space **space = slot_of(spaces, child);

	if (shared)
		shared->users++;
	drop_space(spaces, space);
	*space = shared;
}

void spaces_exec(struct spaces *spaces, uint32_t pid)
{
	drop_space(spaces, slot_of(spaces, pid));
}

void spaces_compact(struct spaces *spaces)
{
	struct map old = spaces->by_pid;

	spaces->by_pid = (struct map){0};
	for (size_t i = 0; i < old.count; i++) {
		struct space *space = spaces->processes[i];

		if (space)
			*slot_of(spaces, (uint32_t)old.entries[i].a) = space;
	}
	map_release(&old);
}

void spaces_release(struct spaces *spaces)
{
	for (size_t i = 0; i < spaces->by_pid.count; i++)
		drop_space(spaces, &spaces->processes[i]);
	free(spaces->processes);
	map_release(&spaces->by_pid);
	*spaces = (struct spaces){0};
}

const struct space *spaces_find(const struct spaces *spaces, uint32_t pid)
{
	const uint64_t *position = map_find(&spaces->by_pid, pid, 0);

	return position ? spaces->processes[*position - 1] : NULL;
}

const struct mapping *space_find_from(const struct space *space, uint64_t address)
{
	const size_t at = space ? first_above(space, address) : 0;

	return space && at < space->count ? &space->mappings[at] : NULL;
}

const struct mapping *space_find(const struct space *space, uint64_t address)
{
	const struct mapping *mapping = space_find_from(space, address);

	return mapping && mapping->start <= address ? mapping : NULL;
}
