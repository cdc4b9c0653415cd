#include "compile/line-counts.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/pair-map.h"
#include "compile/gcc-autofdo.h"
#include "profile/symbol.h"
#include "profile/write.h"

enum {
	/* Both compilers keep a line's offset in 16 bits. The last stands for no line. */
	NO_LINE = UINT16_MAX,
	/* clang's branch weights have 32 bits, and GCC multiplies counts. */
	COUNT_BITS = 31,
	/* GCC compiles for size whatever has a smaller count. */
	GCC_LEAST_WARM = 2,
	/* How many lines a stale function may have grown by, beyond twice its length. */
	GROWTH_LINES = 8,
	MOST_FILLED_LINES = 4096,
	/* A stale line counts at least this fraction of its function's busiest. */
	STALE_COLD_RATIO = 1000,
};

void line_counts_init(struct line_counts *counts, struct names *names,
		      const struct dialect *dialect, bool stale)
{
	*counts = (struct line_counts){.dialect = dialect, .stale = stale, .zeros_proved = !stale};
	profile_init(&counts->sum, names);
}

void line_counts_release(struct line_counts *counts)
{
	profile_release(&counts->sum);
}

static bool has_key(const struct profile *profile, const char *key, const char *json)
{
	const char *value = meta_get(&profile->meta, key);

	return value && equal(value, json);
}

static bool has_block_coverage(const struct profile *profile)
{
	return has_key(profile, "coverage", "\"blocks\"") && meta_complete(&profile->meta);
}

static bool is_line_that_ran(const struct record *record)
{
	return record->kind == RECORD_COST && record->count && record->location.offset < NO_LINE;
}

static bool check_harmless(const struct dialect *dialect, const struct profile *profile,
			   struct error *error)
{
	uint64_t samples;
	bool ran = false;

	for (size_t i = 0; !ran && i < profile->record_count; i++)
		ran = is_line_that_ran(&profile->records[i]);
	if (!ran || has_key(profile, "offsets", "\"none\""))
		return fail(error, "it has no counts for source lines");
	if (meta_samples(&profile->meta, &samples) && samples < dialect->least_samples)
		return fail(error,
			    "it has too few samples: %" PRIu64 ", where %" PRIu64 " are needed",
			    samples, dialect->least_samples);
	if (dialect->family == FAMILY_GCC && !has_block_coverage(profile))
		return fail(error, "it has no block coverage, without which GCC makes slower code");
	return true;
}

/* A compiler reads the profile before it makes clones. clang's unique names are older than that. */
static name_id source_name(struct names *names, name_id name)
{
	static const char unique[] = ".__uniq.";
	const char *text = names_text(names, name);
	size_t length = symbol_stem_length(text);

	if (after_prefix(text + length, unique))
		length += strlen(unique) + strcspn(text + length + strlen(unique), ".");
	return names_intern(names, text, length);
}

/* A part is entered from its own function, so that is no call. */
static bool is_part(const char *name)
{
	return symbol_is_cold_part(name) || strstr(name, ".part.");
}

/* What is known of one frame of an input. */
struct frame_use {
	bool ran, has_lines; /* itself, or a frame inlined into it */
	frame_id place;	     /* in the sum; NONE if it is left out */
};

static struct frame_use *survey_frames(const struct profile *profile)
{
	struct frame_use *uses = xcalloc(profile->frame_count, sizeof *uses);

	for (size_t i = 0; i < profile->record_count; i++) {
		const struct record *record = &profile->records[i];

		uses[record->frame].ran |= is_line_that_ran(record);
		uses[record->frame].has_lines |= record->kind == RECORD_COST;
	}
	for (size_t i = profile->frame_count; i--;) {
		const frame_id parent = profile->frames[i].parent;

		if (parent != NONE) {
			uses[parent].ran |= uses[i].ran;
			uses[parent].has_lines |= uses[i].has_lines;
		}
	}
	return uses;
}

static frame_id place_frame(struct profile *sum, const struct frame *frame, frame_id parent)
{
	const name_id name = source_name(sum->names, frame->name);
	const char *symbol = names_text(sum->names, frame->name);

	if (frame->parent != NONE) {
		if (parent == NONE || frame->site.offset >= NO_LINE)
			return NONE;
		/* A part that was inlined back has the lines of its function. */
		if (is_part(symbol) && name == sum->frames[parent].name)
			return parent;
		return profile_inlined(sum, parent, (struct location){frame->site.offset, 0}, name);
	}

	const frame_id place = profile_frame(sum, name);

	if (!is_part(symbol))
		sum->frames[place].head = count_add(sum->frames[place].head, frame->head);
	return place;
}

/*
 * Such a context repeats counts that its function has too. clang does better without: it takes the
 * call of one that it does not inline for cold, and inlines the hot ones whatever their size.
 */
static bool becomes_call(const struct line_counts *counts, const struct frame *frame)
{
	return counts->dialect->family == FAMILY_CLANG && frame->parent != NONE &&
	       frame->attributes & ATTRIBUTE_DUPLICATED;
}

/* A function that ran only where it was inlined is not cold: this build may call it instead. */
static void place_frames(struct line_counts *counts, const struct profile *profile,
			 struct frame_use *uses, bool keep_zeros)
{
	struct profile *sum = &counts->sum;
	struct by_name ran_inlined = {0};

	for (size_t i = 0; i < profile->frame_count; i++) {
		const struct frame *frame = &profile->frames[i];

		if (frame->parent == NONE ? frame->facts.inlined : uses[i].ran)
			by_name_set(&ran_inlined, source_name(sum->names, frame->name), i);
	}
	for (size_t i = 0; i < profile->frame_count; i++) {
		const struct frame *frame = &profile->frames[i];
		const bool inlined = frame->parent != NONE;
		const bool cold =
			keep_zeros && uses[i].has_lines &&
			(inlined ||
			 by_name_get(&ran_inlined, source_name(sum->names, frame->name)) == NONE);

		uses[i].place = (uses[i].ran || cold) && !becomes_call(counts, frame)
					? place_frame(sum, frame,
						      inlined ? uses[frame->parent].place : NONE)
					: NONE;
	}
	by_name_release(&ran_inlined);
}

static void add_to_line(struct profile *sum, frame_id frame, uint32_t offset, name_id target,
			uint64_t count)
{
	struct record *record = profile_record(
		sum,
		(struct record){
			frame, target == NONE ? RECORD_COST : RECORD_CALL, {offset, 0}, target, 0});

	record->count = count_add(record->count, count);
}

/* An edge to an inlined function says only that it was seen. */
static bool is_true_call(const struct profile *profile, const struct record *record)
{
	const frame_id callee = by_name_get(&profile->functions, record->target);

	return record->count && (callee == NONE || !profile->frames[callee].facts.inlined) &&
	       !is_part(names_text(profile->names, record->target));
}

static void raise_entry(struct map *map, uint64_t a, uint64_t b, uint64_t count)
{
	uint64_t *most = map_at(map, a, b);

	*most = count > *most ? count : *most;
}

/* The key of a line in the sum. */
static uint64_t line_key(frame_id place, uint32_t offset)
{
	return (uint64_t)place << 32 | offset;
}

/*
 * A context's entries include the calls of the builds that did not inline it. It may be the target
 * of an indirect call, which the profiled build had made direct.
 */
static void add_calls(struct line_counts *counts, const struct profile *profile,
		      const struct frame_use *uses)
{
	struct names *names = counts->sum.names;
	struct map calls = {0};

	for (const struct record *at = profile->records;
	     at < profile->records + profile->record_count; at++) {
		if (at->kind != RECORD_CALL || uses[at->frame].place == NONE ||
		    at->location.offset >= NO_LINE || !is_true_call(profile, at))
			continue;

		uint64_t *sum = map_at(&calls, line_key(uses[at->frame].place, at->location.offset),
				       source_name(names, at->target));

		*sum = count_add(*sum, at->count);
	}
	for (const struct record *at = profile->records;
	     at < profile->records + profile->record_count; at++) {
		const struct frame *context = &profile->frames[at->frame];

		if (is_line_that_ran(at) && !at->location.offset && becomes_call(counts, context) &&
		    uses[context->parent].place != NONE && context->site.offset < NO_LINE)
			raise_entry(&calls,
				    line_key(uses[context->parent].place, context->site.offset),
				    source_name(names, context->name), at->count);
	}
	for (const struct map_entry *at = calls.entries; at < calls.entries + calls.count; at++)
		add_to_line(&counts->sum, (frame_id)(at->a >> 32), (uint32_t)at->a, (name_id)at->b,
			    at->value);
	map_release(&calls);
}

/* Of the blocks on one line, which discriminators tell apart, the busiest gives its count. */
static void add_lines(struct profile *sum, const struct profile *profile,
		      const struct frame_use *uses, bool keep_zeros)
{
	struct map lines = {0};

	for (const struct record *at = profile->records;
	     at < profile->records + profile->record_count; at++)
		if (at->kind == RECORD_COST && (at->count || keep_zeros) &&
		    uses[at->frame].place != NONE && at->location.offset < NO_LINE)
			raise_entry(&lines, at->frame, at->location.offset, at->count);
	for (const struct map_entry *at = lines.entries; at < lines.entries + lines.count; at++)
		add_to_line(sum, uses[at->a].place, (uint32_t)at->b, NONE, at->value);
	map_release(&lines);
}

bool line_counts_add(struct line_counts *counts, const struct profile *profile, struct error *error)
{
	if (!check_harmless(counts->dialect, profile, error))
		return false;

	const bool keep_zeros = !counts->stale && has_block_coverage(profile);
	struct frame_use *uses = survey_frames(profile);

	counts->zeros_proved &= keep_zeros;
	place_frames(counts, profile, uses, keep_zeros);
	/* GCC's stale zeros are kept only until fill_missing_lines raises them. */
	add_lines(&counts->sum, profile, uses, keep_zeros || counts->dialect->family == FAMILY_GCC);
	add_calls(counts, profile, uses);
	free(uses);
	return true;
}

/* What ran stays above 0. */
static uint64_t shift_count(uint64_t count, unsigned shift)
{
	return count >> shift ? count >> shift : count > 0;
}

static void limit_counts(struct profile *sum)
{
	uint64_t bits = 0;
	unsigned shift = 0;

	for (size_t i = 0; i < sum->record_count; i++)
		bits |= sum->records[i].count;
	for (size_t i = 0; i < sum->frame_count; i++)
		bits |= sum->frames[i].head;
	while (bits >> shift >> COUNT_BITS)
		shift++;
	for (size_t i = 0; i < sum->record_count; i++)
		sum->records[i].count = shift_count(sum->records[i].count, shift);
	for (size_t i = 0; i < sum->frame_count; i++)
		sum->frames[i].head = shift_count(sum->frames[i].head, shift);
}

static uint64_t smaller(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

/* The lines are those of one frame, sorted, and there is at least one. */
static void fill_frame(struct profile *sum, const struct record *lines, size_t count)
{
	const frame_id frame = lines->frame;
	const uint32_t end = lines[count - 1].location.offset;
	uint64_t most = 0;

	for (size_t i = 0; i < count; i++)
		most = lines[i].count > most ? lines[i].count : most;

	const uint64_t least = GCC_LEAST_WARM + most / STALE_COLD_RATIO;

	for (uint32_t offset = 0, next = 0;
	     offset <= smaller(2 * end + GROWTH_LINES, MOST_FILLED_LINES); offset++) {
		uint64_t guess = next < count ? lines[next].count : most;

		if (next < count && lines[next].location.offset == offset)
			next++;
		else if (next && next < count)
			guess = smaller(guess, lines[next - 1].count);
		profile_record(sum, (struct record){frame, RECORD_COST, {offset, 0}, NONE, 0})
			->count = guess < least ? least : guess;
	}
}

static int compare_lines(const void *left, const void *right)
{
	const struct record *a = left, *b = right;

	return a->frame != b->frame ? COMPARE(a->frame, b->frame)
				    : COMPARE(a->location.offset, b->location.offset);
}

/*
 * GCC takes a line without a count for cold, and in a changed function busy code may be on any
 * line. So a gap gets the count of the lines around it, and lines past the end that of the busiest.
 * A function that has not changed has little code on those.
 */
static void fill_missing_lines(struct profile *sum)
{
	struct record *lines = xcalloc(sum->record_count, sizeof *lines);
	size_t count = 0;

	for (size_t i = 0; i < sum->record_count; i++)
		if (sum->records[i].kind == RECORD_COST)
			lines[count++] = sum->records[i];
	sort_array(lines, count, sizeof *lines, compare_lines);
	for (size_t first = 0, i = 1; i <= count; i++) {
		if (i == count || lines[i].frame != lines[first].frame) {
			fill_frame(sum, lines + first, i - first);
			first = i;
		}
	}
	free(lines);
}

static void add_up_totals(struct profile *sum)
{
	for (size_t i = 0; i < sum->record_count; i++)
		if (sum->records[i].kind == RECORD_COST)
			sum->frames[sum->records[i].frame].total += sum->records[i].count;
	for (size_t i = sum->frame_count; i--;)
		if (sum->frames[i].parent != NONE)
			sum->frames[sum->frames[i].parent].total += sum->frames[i].total;
}

/* GCC compiles a busy function for size if it seems never to be entered. */
static void raise_heads(struct profile *sum)
{
	for (struct frame *frame = sum->frames; frame < sum->frames + sum->frame_count; frame++)
		if (frame->parent == NONE && frame->total && frame->head < GCC_LEAST_WARM)
			frame->head = GCC_LEAST_WARM;
	for (size_t i = 0; i < sum->record_count; i++) {
		const struct record *record = &sum->records[i];
		struct frame *frame = &sum->frames[record->frame];

		if (record->kind == RECORD_COST && !record->location.offset &&
		    frame->parent == NONE && frame->head < record->count)
			frame->head = record->count;
	}
}

void line_counts_write(struct line_counts *counts, FILE *stream)
{
	const struct dialect *dialect = counts->dialect;
	struct profile *sum = &counts->sum;

	limit_counts(sum);
	if (dialect->family == FAMILY_GCC && counts->stale)
		fill_missing_lines(sum);
	add_up_totals(sum);
	if (dialect->family == FAMILY_CLANG) {
		profile_write(sum, stream);
		return;
	}
	raise_heads(sum);
	gcc_autofdo_write(sum, dialect, !counts->stale, stream);
}
