#include "import/common/source-locations.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/binary-search.h"
#include "base/text.h"
#include "binary/debuginfo.h"

struct known_line {
	uint64_t address;
	uint32_t scope;
	struct location location;
};

/* A scope can span a function and its cold part, and has a frame in each. */
struct scope_frame {
	frame_id function, frame;
};

/* LLVM packs three numbers into a discriminator; profiles hold only the first. */
static uint32_t base_discriminator(uint32_t packed)
{
	const uint32_t field = packed >> 1;

	if (packed & 1)
		return 0;
	return (field & 0x1f) | (field & 0x20 ? field >> 1 & 0xfe0 : 0);
}

/* A line before the declaration, or 65536 after it, wraps around as it does in LLVM. */
static struct location location_in(const struct scope *scope, struct source_line line)
{
	return (struct location){(line.number - scope->declared_at) & UINT16_MAX,
				 scope->by_llvm ? base_discriminator(line.discriminator)
						: line.discriminator};
}

static uint64_t *counted_addresses(const struct address_counts *counts, size_t *count)
{
	const struct map *maps[] = {&counts->costs, &counts->calls};
	uint64_t *addresses = xcalloc(counts->costs.count + counts->calls.count, sizeof *addresses);
	size_t all = 0;

	for (size_t m = 0; m < COUNT_OF(maps); m++)
		for (size_t i = 0; i < maps[m]->count; i++)
			if (maps[m]->entries[i].value)
				addresses[all++] = maps[m]->entries[i].a;
	sort_array(addresses, all, sizeof *addresses, compare_uint64);
	*count = 0;
	for (size_t i = 0; i < all; i++)
		if (!i || addresses[i] != addresses[*count - 1])
			addresses[(*count)++] = addresses[i];
	return addresses;
}

static void add_line(struct source_locations *locations, struct lines *lines, uint64_t address,
		     uint32_t id)
{
	const struct scope *scope = &locations->scopes.list[id];
	struct source_line line;

	/* Inlined code with no declaration, such as a lambda, counts from line 0 as in LLVM. */
	if ((!scope->declared_at && scope->parent == NONE) ||
	    address < locations->scopes.discarded_end || !lines_find(lines, address, &line))
		return;

	locations->known[locations->count++] =
		(struct known_line){address, id, location_in(scope, line)};
}

void source_locations_find(struct source_locations *locations, const struct address_counts *counts,
			   const struct binary *binary)
{
	char *path = binary_find_dwarf(binary);
	size_t count = 0;
	uint64_t *addresses = path ? counted_addresses(counts, &count) : NULL;
	char *alt_path = count ? dwarf_file_find_alt(path, binary) : NULL;

	if (count)
		scopes_find(&locations->scopes, binary, path, alt_path, addresses, count);

	struct lines *lines = locations->scopes.count ? lines_open(path, alt_path) : NULL;

	if (lines) {
		locations->known = xcalloc(count, sizeof *locations->known);
		locations->frames = xcalloc(locations->scopes.count, sizeof *locations->frames);
		for (size_t i = 0; i < locations->scopes.count; i++)
			locations->frames[i].function = NONE;
		for (size_t i = 0; i < count; i++)
			if (locations->scopes.innermost[i] != NONE)
				add_line(locations, lines, addresses[i],
					 locations->scopes.innermost[i]);
	}
	lines_close(lines);
	free(addresses);
	free(alt_path);
	free(path);
}

/* After an offset, a digit would be read as the start of a count. */
static name_id inlined_name(struct profile *profile, const char *name)
{
	char *text = xasprintf("%s%s", is_digit(*name) ? "_" : "", name);
	const name_id id = profile_name(profile, text, strlen(text));

	free(text);
	return id;
}

static frame_id frame_of(struct source_locations *locations, struct profile *profile,
			 frame_id function, uint32_t id)
{
	const struct scope *scope = &locations->scopes.list[id];
	struct scope_frame *known = &locations->frames[id];

	if (scope->parent == NONE)
		return function;
	if (known->function != function) {
		known->function = function;
		known->frame = profile_inlined(
			profile, frame_of(locations, profile, function, scope->parent),
			location_in(&locations->scopes.list[scope->parent], scope->call),
			inlined_name(profile, names_text(&locations->scopes.names, scope->name)));
	}
	return known->frame;
}

struct source_location source_locations_get(struct source_locations *locations,
					    struct profile *profile, frame_id function,
					    uint64_t address)
{
	const size_t count = SEARCH_UP_TO(locations->known, locations->count, address, address);
	const struct known_line *line = count ? &locations->known[count - 1] : NULL;

	if (!line || line->address != address)
		return (struct source_location){function, NO_LOCATION};
	return (struct source_location){frame_of(locations, profile, function, line->scope),
					line->location};
}

void source_locations_release(struct source_locations *locations)
{
	scopes_release(&locations->scopes);
	free(locations->known);
	free(locations->frames);
	*locations = (struct source_locations){0};
}
