#include "compile/hot-contexts.h"

#include <stdlib.h>

#include "base/alloc.h"

static bool is_duplicate(const struct profile *profile, frame_id frame)
{
	return profile->frames[frame].attributes & ATTRIBUTE_DUPLICATED;
}

/* As in LLVM: the least of the largest counts that make up 99% of all. */
static uint64_t least_hot_count(const struct profile *profile)
{
	uint64_t *counts = xcalloc(profile->record_count, sizeof *counts), total = 0, least = 0;
	size_t count = 0;

	for (size_t i = 0; i < profile->record_count; i++) {
		const struct record *record = &profile->records[i];

		if (record->kind == RECORD_COST && !is_duplicate(profile, record->frame))
			total += counts[count++] = record->count;
	}
	sort_array(counts, count, sizeof *counts, compare_uint64);
	for (uint64_t sum = 0; sum < total - total / 100;)
		sum += least = counts[--count];
	free(counts);
	return least;
}

void hot_contexts_copy(struct profile *to, const struct profile *from)
{
	const uint64_t hot = least_hot_count(from);
	frame_id *places = xcalloc(from->frame_count, sizeof *places);

	meta_update(&to->meta, &from->meta);
	for (frame_id i = 0; i < from->frame_count; i++) {
		struct frame frame = from->frames[i];

		if (frame.parent == NONE)
			places[i] = profile_frame(to, frame.name);
		else if ((frame.parent = places[frame.parent]) == NONE ||
			 (is_duplicate(from, i) && frame.total < hot))
			places[i] = NONE;
		else
			places[i] = profile_inlined(to, frame.parent, frame.site, frame.name);
		if (places[i] != NONE)
			to->frames[places[i]] = frame;
	}
	for (size_t i = 0; i < from->record_count; i++) {
		struct record record = from->records[i];

		if ((record.frame = places[record.frame]) != NONE)
			profile_append_record(to, record);
	}
	free(places);
}
