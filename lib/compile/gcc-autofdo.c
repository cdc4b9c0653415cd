/*
 * Numbers are little-endian, of 32 bits unless marked :64. Parts in brackets are version 3's alone.
 *
 *   file      MAGIC version 0 [summary] names functions MODULES 0 0
 *   summary   SUMMARY sum:64 largest:64 largest-head:64 counts:64 functions:64 n:64 cutoff...
 *   cutoff    millionths least-count:64 counts:64
 *   names     NAMES 0 [0] n (size bytes NUL [file])...
 *   functions FUNCTIONS 0 n (head:64 [timestamp:64] body)...
 *   body      name lines inlined line... (location body)...
 *   line      location n count:64 (INDIRECT_CALL name:64 count:64)...
 *
 * The 0 after a tag is the section's length, which GCC ignores.
 */
#include "compile/gcc-autofdo.h"

#include <endian.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "profile/write.h"

#define MAGIC UINT32_C(0x67636461)
#define TAG_SUMMARY UINT32_C(0xa8000000)
#define TAG_NAMES UINT32_C(0xaa000000)
#define TAG_FUNCTIONS UINT32_C(0xac000000)
#define TAG_MODULES UINT32_C(0xae000000)
#define NO_FILE UINT32_MAX

enum {
	INDIRECT_CALL = 7,
	DISCRIMINATOR_BITS = 16,
	MILLION = 1000000,
};

struct writer {
	const struct profile *profile;
	const struct dialect *dialect;
	FILE *stream;
	struct groups records;	/* by frame */
	struct groups children; /* by parent; the functions are the last group */
	struct by_name indexes; /* in the file's table of names */
};

static void put32(const struct writer *writer, uint64_t value)
{
	const uint32_t word = htole32((uint32_t)value);

	fwrite_unlocked(&word, sizeof word, 1, writer->stream);
}

static void put64(const struct writer *writer, uint64_t value)
{
	put32(writer, value);
	put32(writer, value >> 32);
}

static bool is_version_3(const struct writer *writer)
{
	return writer->dialect->gcov_version == 3;
}

/* A cutoff says how large the counts are that make up a share of the sum. The counts rise. */
static void write_cutoffs(const struct writer *writer, const uint64_t *counts, size_t count,
			  uint64_t sum)
{
	static const uint32_t shares[] = {10000,  100000, 200000, 300000, 400000, 500000,
					  600000, 700000, 800000, 900000, 950000, 990000,
					  999000, 999900, 999990, 999999};
	size_t next = count;
	uint64_t reached = 0;

	put64(writer, COUNT_OF(shares));
	for (size_t i = 0; i < COUNT_OF(shares); i++) {
		const uint64_t goal =
			sum / MILLION * shares[i] + sum % MILLION * shares[i] / MILLION;

		while (next &&
		       (next == count || reached < goal || counts[next - 1] == counts[next]))
			reached += counts[--next];
		put32(writer, shares[i]);
		put64(writer, counts[next]);
		put64(writer, count - next);
	}
}

static void write_summary(const struct writer *writer, bool cutoffs)
{
	const struct profile *profile = writer->profile;
	uint64_t *counts = xcalloc(profile->record_count + 1, sizeof *counts);
	uint64_t sum = 0, largest_head = 0;
	size_t count = 0;

	for (size_t i = 0; i < profile->record_count; i++)
		if (profile->records[i].kind == RECORD_COST)
			sum += counts[count++] = profile->records[i].count;
	for (size_t i = 0; i < profile->frame_count; i++)
		if (largest_head < profile->frames[i].head)
			largest_head = profile->frames[i].head;
	sort_array(counts, count, sizeof *counts, compare_uint64);
	put32(writer, TAG_SUMMARY);
	put64(writer, sum);
	put64(writer, count ? counts[count - 1] : 0);
	put64(writer, largest_head);
	put64(writer, count);
	put64(writer, groups_get(&writer->children, profile->frame_count).count);
	if (cutoffs)
		write_cutoffs(writer, counts, count, sum);
	else
		put64(writer, 0);
	free(counts);
}

static void write_name(const struct writer *writer, const char *name)
{
	const size_t size = strlen(name) + 1;

	put32(writer, size);
	fwrite(name, 1, size, writer->stream);
	if (is_version_3(writer))
		put32(writer, NO_FILE);
}

static int compare_names(const void *left, const void *right, void *names)
{
	return names_compare(names, *(const name_id *)left, *(const name_id *)right);
}

/* GCC crashes on a call to name 0, so that one is empty and unused. */
static void write_names(struct writer *writer)
{
	const struct profile *profile = writer->profile;
	name_id *used = xcalloc(profile->names->count, sizeof *used);
	size_t count = 0;

	for (size_t i = 0; i < profile->frame_count; i++)
		by_name_set(&writer->indexes, profile->frames[i].name, 0);
	for (size_t i = 0; i < profile->record_count; i++)
		if (profile->records[i].kind == RECORD_CALL)
			by_name_set(&writer->indexes, profile->records[i].target, 0);
	for (name_id name = 0; name < profile->names->count; name++)
		if (by_name_get(&writer->indexes, name) != NONE)
			used[count++] = name;
	sort_array_with(used, count, sizeof *used, compare_names, profile->names);
	put32(writer, TAG_NAMES);
	put32(writer, 0);
	if (is_version_3(writer))
		put32(writer, 0);
	put32(writer, count + 1);
	write_name(writer, "");
	for (size_t i = 0; i < count; i++) {
		by_name_set(&writer->indexes, used[i], i + 1);
		write_name(writer, names_text(profile->names, used[i]));
	}
	free(used);
}

/* By line, and a line's count before its calls. */
static int compare_records(const void *left, const void *right, void *context)
{
	const struct profile *profile = context;
	const struct record *a = &profile->records[*(const uint32_t *)left];
	const struct record *b = &profile->records[*(const uint32_t *)right];

	if (a->location.offset != b->location.offset)
		return COMPARE(a->location.offset, b->location.offset);
	return a->kind != b->kind ? COMPARE(a->kind, b->kind)
				  : names_compare(profile->names, a->target, b->target);
}

static int compare_frames(const void *left, const void *right, void *context)
{
	const struct profile *profile = context;
	const struct frame *a = &profile->frames[*(const frame_id *)left];
	const struct frame *b = &profile->frames[*(const frame_id *)right];

	return a->site.offset != b->site.offset ? COMPARE(a->site.offset, b->site.offset)
						: names_compare(profile->names, a->name, b->name);
}

/* How often a record is written as a line. To GCC, a missing count is as good as 0. */
static uint32_t copies_of(const struct writer *writer, const struct record *record)
{
	if (record->kind != RECORD_COST)
		return 0;
	return record->count ? writer->dialect->discriminators : 1;
}

static void write_lines(const struct writer *writer, struct group group)
{
	const struct record *records = writer->profile->records;

	for (size_t i = 0, end; i < group.count; i = end) {
		const struct record *line = &records[group.members[i]];
		const uint32_t offset = line->location.offset;

		for (end = i + 1;
		     end < group.count && records[group.members[end]].location.offset == offset;)
			end++;
		for (uint32_t copy = 0; copy < copies_of(writer, line); copy++) {
			put32(writer, offset << DISCRIMINATOR_BITS | copy);
			put32(writer, end - i - 1);
			put64(writer, line->count);
			for (size_t j = i + 1; j < end; j++) {
				const struct record *call = &records[group.members[j]];

				put32(writer, INDIRECT_CALL);
				put64(writer, by_name_get(&writer->indexes, call->target));
				put64(writer, call->count);
			}
		}
	}
}

static void write_frames(const struct writer *writer, size_t parent)
{
	const struct profile *profile = writer->profile;
	const struct group frames = groups_get(&writer->children, parent);

	sort_array_with(frames.members, frames.count, sizeof *frames.members, compare_frames,
			(void *)profile);
	for (const frame_id *id = frames.members; id < frames.members + frames.count; id++) {
		const struct frame *frame = &profile->frames[*id];
		const struct group records = groups_get(&writer->records, *id);
		size_t lines = 0;

		sort_array_with(records.members, records.count, sizeof *records.members,
				compare_records, (void *)profile);
		for (size_t i = 0; i < records.count; i++)
			lines += copies_of(writer, &profile->records[records.members[i]]);
		if (frame->parent != NONE)
			put32(writer, frame->site.offset << DISCRIMINATOR_BITS);
		else
			put64(writer, frame->head);
		if (frame->parent == NONE && is_version_3(writer))
			put64(writer, 0);
		put32(writer, by_name_get(&writer->indexes, frame->name));
		put32(writer, lines);
		put32(writer, groups_get(&writer->children, *id).count);
		write_lines(writer, records);
		write_frames(writer, *id);
	}
}

void gcc_autofdo_write(const struct profile *profile, const struct dialect *dialect, bool cutoffs,
		       FILE *stream)
{
	struct writer writer = {.profile = profile, .dialect = dialect, .stream = stream};

	profile_group(profile, &writer.records, &writer.children);
	put32(&writer, MAGIC);
	put32(&writer, dialect->gcov_version);
	put32(&writer, 0);
	if (is_version_3(&writer))
		write_summary(&writer, cutoffs);
	write_names(&writer);
	put32(&writer, TAG_FUNCTIONS);
	put32(&writer, 0);
	put32(&writer, groups_get(&writer.children, profile->frame_count).count);
	write_frames(&writer, profile->frame_count);
	put32(&writer, TAG_MODULES);
	put32(&writer, 0);
	put32(&writer, 0);
	groups_release(&writer.records);
	groups_release(&writer.children);
	by_name_release(&writer.indexes);
}
