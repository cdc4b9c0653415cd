#include "profile/profile.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/number.h"
#include "profile/symbol.h"

void profile_init(struct profile *profile, struct names *names)
{
	*profile = (struct profile){.names = names};
}

void profile_reset(struct profile *profile)
{
	for (size_t i = 0; i < profile->frame_count; i++)
		if (profile->frames[i].parent == NONE)
			by_name_set(&profile->functions, profile->frames[i].name, NONE);
	profile->frame_count = profile->record_count = 0;
	index_reset(&profile->inlined_index);
	index_reset(&profile->record_index);
	meta_release(&profile->meta);
}

void profile_release(struct profile *profile)
{
	meta_release(&profile->meta);
	free(profile->frames);
	free(profile->records);
	by_name_release(&profile->functions);
	by_name_release(&profile->last_mentions);
	index_release(&profile->inlined_index);
	index_release(&profile->record_index);
	profile_init(profile, profile->names);
}

static frame_id append_frame(struct profile *profile, name_id name, frame_id parent,
			     struct location site)
{
	GROW(profile->frames, profile->frame_capacity, profile->frame_count + 1);
	profile->frames[profile->frame_count] =
		(struct frame){.name = name, .parent = parent, .site = site, .facts = NO_FACTS};
	return (frame_id)profile->frame_count++;
}

frame_id profile_frame(struct profile *profile, name_id function)
{
	frame_id frame = by_name_get(&profile->functions, function);

	if (frame == NONE) {
		frame = append_frame(profile, function, NONE, NO_LOCATION);
		by_name_set(&profile->functions, function, frame);
	}
	return frame;
}

static bool same_location(struct location a, struct location b)
{
	return a.offset == b.offset && a.discriminator == b.discriminator;
}

static uint32_t hash_site(frame_id frame, struct location location, name_id name)
{
	return hash_pair((uint64_t)frame << 32 | name,
			 (uint64_t)location.offset << 32 | location.discriminator);
}

frame_id profile_inlined(struct profile *profile, frame_id parent, struct location site,
			 name_id callee)
{
	struct index *index = &profile->inlined_index;
	struct probe probe = index_probe(index, hash_site(parent, site, callee));

	for (frame_id at; index_next(index, &probe, &at);) {
		const struct frame *frame = &profile->frames[at];

		if (frame->parent == parent && frame->name == callee &&
		    same_location(frame->site, site))
			return at;
	}
	return index_insert(index, &probe, append_frame(profile, callee, parent, site));
}

static uint32_t hash_record(const struct record *record)
{
	return hash_site(record->frame, record->location, record->target);
}

static bool same_key(const struct record *a, const struct record *b)
{
	return a->frame == b->frame && a->target == b->target && a->kind == b->kind &&
	       same_location(a->location, b->location);
}

/* Returns NULL for a record that is not indexed, leaving the probe ready for index_insert. */
static struct record *find_record(struct profile *profile, const struct record *key,
				  struct probe *probe)
{
	*probe = index_probe(&profile->record_index, hash_record(key));
	for (uint32_t at; index_next(&profile->record_index, probe, &at);)
		if (same_key(&profile->records[at], key))
			return &profile->records[at];
	return NULL;
}

void profile_append_record(struct profile *profile, struct record record)
{
	GROW(profile->records, profile->record_capacity, profile->record_count + 1);
	profile->records[profile->record_count++] = record;
}

struct record *profile_record(struct profile *profile, struct record key)
{
	struct index *index = &profile->record_index;
	struct probe probe;

	while (index->count < profile->record_count) {
		find_record(profile, &profile->records[index->count], &probe);
		index_insert(index, &probe, index->count);
	}

	struct record *record = find_record(profile, &key, &probe);

	if (record)
		return record;
	key.count = 0;
	profile_append_record(profile, key);
	return &profile->records[index_insert(index, &probe, index->count)];
}

void profile_add_records(struct profile *profile, const struct record *records, size_t count)
{
	uint32_t guesses[PREFETCH_BATCH];

	for (size_t i = 0; i < count; i++)
		guesses[i] = hash_record(&records[i]);
	index_prefetch(&profile->record_index, guesses, count, profile->records, sizeof *records);
	for (size_t i = 0; i < count; i++) {
		struct record *record =
			guesses[i] != NONE && same_key(&profile->records[guesses[i]], &records[i])
				? &profile->records[guesses[i]]
				: profile_record(profile, records[i]);

		record->count = count_add(record->count, records[i].count);
	}
}

frame_id profile_outermost(const struct profile *profile, frame_id frame)
{
	while (profile->frames[frame].parent != NONE)
		frame = profile->frames[frame].parent;
	return frame;
}

name_id profile_name(struct profile *profile, const char *text, size_t length)
{
	return symbol_intern(profile->names, text, length);
}

frame_id profile_function(struct profile *profile, const char *name)
{
	return profile_frame(profile, profile_name(profile, name, strlen(name)));
}

void profile_add_cost(struct profile *profile, frame_id frame, struct location location,
		      uint64_t count)
{
	if (!count)
		return;

	struct record *record =
		profile_record(profile, (struct record){frame, RECORD_COST, location, NONE, 0});

	record->count = count_add(record->count, count);
	for (; frame != NONE; frame = profile->frames[frame].parent)
		profile->frames[frame].total = count_add(profile->frames[frame].total, count);
}

void profile_add_call(struct profile *profile, frame_id frame, struct location location,
		      name_id callee, uint64_t count)
{
	struct record *record =
		profile_record(profile, (struct record){frame, RECORD_CALL, location, callee, 0});

	if (!count)
		return;
	record->count = count_add(record->count, count);

	const frame_id entered = profile_frame(profile, callee);

	profile->frames[entered].head = count_add(profile->frames[entered].head, count);
}

void profile_set_origin(struct profile *profile, const char *profiler, const char *costs,
			const char *edges)
{
	meta_set_string(&profile->meta, "profiler", profiler);
	if (costs)
		meta_set_string(&profile->meta, "costs", costs);
	if (edges)
		meta_set_string(&profile->meta, "edges", edges);
	if (!meta_get(&profile->meta, "offsets"))
		meta_set_string(&profile->meta, "offsets", "none");
}
