#include "merge/line-reader.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/pair-map.h"
#include "binary/demangle.h"
#include "profile/symbol.h"

enum {
	/* The calls below this many inlined frames are left to the compiler's own inliner. */
	DEEPEST_CONTEXT = 8,
	/* A profile that would put more lines than this into contexts gets shallower ones. */
	MOST_CONTEXT_LINES = 2000000,
	/* The count of a line or call that is only known to have run. */
	SEEN = 1,
};

/* One line of one of the profile's frames, whatever its discriminators. */
struct input_line {
	frame_id frame;
	uint32_t offset;
	uint32_t below;	  /* the frame's line before, while they come in order */
	uint64_t own;	  /* of the frame's own code */
	uint64_t inlined; /* the entries of the busiest function that is inlined there */
	uint128 calls;
};

struct input_frame {
	name_id name;	/* NONE if the frame is left out */
	bool is_part;	/* it continues a function, and so has no entries of its own */
	frame_id whole; /* the frame that an inlined part continues; otherwise NONE */
	bool is_added;
	frame_id last_inlined, inlined_before; /* a list of each frame's children */
	uint32_t depth;			       /* of the contexts that lead to it */
	uint32_t first_rank, first_zero;
	/* Places among the lines, or NONE: of offset 0, and of the highest other offset. */
	uint32_t opening_line, top_line;
	bool is_indexed;	 /* its lines came out of order, and so are in line_index */
	uint64_t first, largest; /* the counts of the first line that ran, and of the busiest */
	uint64_t entries;
	/* As a function, then as a context of its caller, of that one's caller, and so on. */
	item_id items[DEEPEST_CONTEXT + 1];
};

struct line_reader {
	struct line_table *table;
	const struct profile *profile;
	bool has_counts, has_zeros;
	uint32_t deepest;
	struct input_frame *frames;
	struct input_line *lines;
	size_t line_count, line_capacity;
	struct map line_index;
	struct map busiest_copies;   /* by parent and name: a frame that was entered, plus 1 */
	struct by_name only_inlined; /* the edges to these say only that they were seen */
};

static bool key_is(const struct meta *meta, const char *key, const char *json)
{
	return meta_get(meta, key) && equal(meta_get(meta, key), json);
}

bool has_true_lines(const struct meta *meta)
{
	return key_is(meta, "offsets", "\"lines\"");
}

bool has_line_counts(const struct meta *meta)
{
	return key_is(meta, "lines", "\"counts\"");
}

bool has_block_coverage(const struct meta *meta)
{
	return meta_complete(meta) && key_is(meta, "coverage", "\"blocks\"");
}

/* The name that a function has in the source of any build: f for f.isra.0, and C2 for C4. */
static name_id stem_of(struct line_reader *reader, name_id name)
{
	struct names *names = reader->profile->names;

	if (by_name_get(&reader->table->stems, name) == NONE) {
		const char *text = names_text(names, name);
		char *stem = xstrndup(text, symbol_stem_length(text));

		mangled_name_make_base_variant(stem);
		by_name_set(&reader->table->stems, name, symbol_intern(names, stem, strlen(stem)));
		free(stem);
	}
	return by_name_get(&reader->table->stems, name);
}

static bool names_part(const char *name)
{
	return symbol_is_cold_part(name) || strstr(name, ".part.");
}

/*
 * Left out are the entries that only list an inlined function for the linker, and LLVM's calling
 * contexts and pseudo-probes, whose offsets are no lines. Where GCC inlines a function's part back
 * into it, the function seems to call itself on its first line.
 */
static void name_frame(struct line_reader *reader, frame_id id)
{
	const struct frame *from = &reader->profile->frames[id];
	const char *text = names_text(reader->profile->names, from->name);
	struct input_frame *parent = from->parent == NONE ? NULL : &reader->frames[from->parent];
	struct input_frame *frame = &reader->frames[id];

	frame->name = frame->opening_line = frame->top_line = frame->first_zero = NONE;
	frame->whole = frame->last_inlined = NONE;
	if (from->facts.inlined)
		by_name_set(&reader->only_inlined, from->name, id);
	if (from->facts.inlined || from->has_checksum || *text == '[' ||
	    from->site.offset > UINT16_MAX || (parent && parent->name == NONE))
		return;
	frame->name = stem_of(reader, from->name);
	frame->is_part =
		parent ? parent->name == frame->name && !from->site.offset : names_part(text);
	if (!parent)
		return;
	frame->whole = frame->is_part ? from->parent : NONE;
	frame->depth = parent->depth + !frame->is_part;
	frame->inlined_before = parent->last_inlined;
	parent->last_inlined = id;
}

static uint32_t new_line(struct line_reader *reader, frame_id frame, uint32_t offset)
{
	GROW(reader->lines, reader->line_capacity, reader->line_count + 1);
	reader->lines[reader->line_count] = (struct input_line){
		.frame = frame, .offset = offset, .below = reader->frames[frame].top_line};
	return (uint32_t)reader->line_count++;
}

static uint32_t indexed_line(struct line_reader *reader, frame_id id, uint32_t offset)
{
	struct input_frame *frame = &reader->frames[id];

	for (uint32_t at = frame->top_line; !frame->is_indexed && at != NONE;
	     at = reader->lines[at].below)
		*map_at(&reader->line_index, id, reader->lines[at].offset) = at;
	frame->is_indexed = true;

	const size_t known = reader->line_index.count;
	uint64_t *place = map_at(&reader->line_index, id, offset);

	if (reader->line_index.count > known)
		*place = new_line(reader, id, offset);
	return (uint32_t)*place;
}

/* Writers sort a frame's lines, so most need no hashing. */
static uint32_t find_line(struct line_reader *reader, frame_id id, uint32_t offset)
{
	struct input_frame *frame = &reader->frames[id];
	const uint32_t top = frame->top_line == NONE ? 0 : reader->lines[frame->top_line].offset;

	if (!offset && frame->opening_line == NONE)
		frame->opening_line = new_line(reader, id, 0);
	if (!offset)
		return frame->opening_line;
	if (frame->is_indexed || offset < top)
		return indexed_line(reader, id, offset);
	if (offset > top)
		frame->top_line = new_line(reader, id, offset);
	return frame->top_line;
}

static struct input_line *line_at(struct line_reader *reader, frame_id frame, uint32_t offset)
{
	const uint32_t place = find_line(reader, frame, offset);

	return &reader->lines[place];
}

static uint64_t count_of(const struct input_line *line)
{
	return line->own > line->inlined ? line->own : line->inlined;
}

static void raise_to(uint64_t *count, uint64_t least)
{
	if (*count < least)
		*count = least;
}

/* Among costs, the first line is the first that was sampled, if any was. */
static void note_line(struct line_reader *reader, frame_id id, uint32_t offset, uint64_t count)
{
	struct input_frame *frame = &reader->frames[id];
	const uint32_t rank = offset + (!reader->has_counts && count == SEEN ? UINT16_MAX + 1 : 0);

	if (count && (!frame->first || rank < frame->first_rank)) {
		frame->first_rank = rank;
		frame->first = 0;
	}
	if (rank == frame->first_rank)
		raise_to(&frame->first, count);
	raise_to(&frame->largest, count);
}

/* Offset 65535 holds only edges to inlined functions, and a part's first line its prologue. */
static bool is_of_line(const struct line_reader *reader, const struct record *record)
{
	const struct input_frame *frame = &reader->frames[record->frame];

	return frame->name != NONE && record->kind != RECORD_VTABLE &&
	       record->location.offset < UINT16_MAX && (record->location.offset || !frame->is_part);
}

static bool is_counted_call(const struct line_reader *reader, const struct record *record)
{
	return record->kind == RECORD_CALL && record->count > SEEN &&
	       by_name_get(&reader->only_inlined, record->target) == NONE &&
	       !names_part(names_text(reader->profile->names, record->target));
}

/* Discriminators differ between compilers, so a line takes the count of its busiest block. */
static void read_record(struct line_reader *reader, const struct record *record)
{
	const uint64_t count = record->kind == RECORD_COST || !record->count ? record->count : SEEN;
	struct input_frame *frame = &reader->frames[record->frame];
	struct input_line *line = line_at(reader, record->frame, record->location.offset);

	raise_to(&line->own, count);
	if (!count && record->kind == RECORD_COST && line->offset < frame->first_zero)
		frame->first_zero = line->offset;
	if (is_counted_call(reader, record))
		line->calls = uint128_add(line->calls, uint128_of(record->count));
	note_line(reader, record->frame, line->offset, count);
}

/* In a profile of costs, HEAD is the time below a function, so its first line stands in. */
static void count_function_entries(struct line_reader *reader, frame_id id)
{
	const struct frame *from = &reader->profile->frames[id];
	struct input_frame *frame = &reader->frames[id];

	if (reader->has_counts && from->head)
		frame->entries = from->head < frame->largest ? from->head : frame->largest;
	else
		frame->entries = frame->first;
	if (from->head || (from->facts.ran && from->facts.ran != NONE))
		raise_to(&frame->entries, SEEN);
}

/*
 * A call that was inlined often leaves no code on its line, which a compiler that does not inline
 * it will ask for. Where it does, that line bounds a first line that is the head of a loop.
 */
static void count_inlined_entries(struct line_reader *reader, frame_id id)
{
	const struct frame *from = &reader->profile->frames[id];
	struct input_frame *frame = &reader->frames[id];

	if (frame->is_part) {
		frame->entries = frame->first;
		note_line(reader, from->parent, UINT16_MAX, frame->entries);
		return;
	}

	struct input_line *site = line_at(reader, from->parent, from->site.offset);

	frame->entries = reader->has_counts && site->own > SEEN && site->own < frame->first
				 ? site->own
				 : frame->first;
	raise_to(&site->inlined, frame->entries);
	note_line(reader, from->parent, site->offset, frame->entries);
}

/*
 * An optimiser merges the like ends of two inlined copies. It credits that code to either, or to a
 * call on line 0, whose offset wraps around. So a copy can seem busy though it was never entered.
 */
static bool seems_merged(const struct line_reader *reader, frame_id id)
{
	const struct input_frame *frame = &reader->frames[id];

	return frame->first_zero < frame->first_rank ||
	       reader->profile->frames[id].site.offset > INT16_MAX;
}

/* A tie goes to the earlier call, so that the order of the profile's lines does not matter. */
static bool is_busier(const struct line_reader *reader, frame_id a, frame_id b)
{
	const struct frame *frames = reader->profile->frames;

	return reader->frames[a].first != reader->frames[b].first
		       ? reader->frames[a].first > reader->frames[b].first
		       : frames[a].site.offset < frames[b].site.offset;
}

/*
 * A copy that was entered can look the same, if its first test was hoisted or a #line moved its
 * call. But merged code is missing from the other copy, and runs no more often than that does.
 */
static bool is_missing_from(struct line_reader *reader, frame_id id, frame_id other)
{
	const struct input_frame *frame = &reader->frames[id];
	const uint64_t entries = reader->frames[other].first;

	return frame->first_rank < UINT16_MAX && frame->first / 2 <= entries &&
	       count_of(line_at(reader, other, frame->first_rank)) <= entries / 2;
}

/* Merged code goes to the busiest copy of the same function in the same caller. */
static void join_merged_copies(struct line_reader *reader, frame_id parent)
{
	struct input_frame *const frames = reader->frames;
	const frame_id last = frames[parent].last_inlined;

	for (frame_id id = last; id != NONE; id = frames[id].inlined_before) {
		if (!frames[id].first || frames[id].is_part || seems_merged(reader, id))
			continue;

		uint64_t *busiest = map_at(&reader->busiest_copies, parent, frames[id].name);

		if (!*busiest || is_busier(reader, id, (frame_id)(*busiest - 1)))
			*busiest = id + 1;
	}
	for (frame_id id = last; id != NONE; id = frames[id].inlined_before) {
		if (!frames[id].first || frames[id].is_part || !seems_merged(reader, id))
			continue;

		const uint64_t busiest = *map_at(&reader->busiest_copies, parent, frames[id].name);

		if (busiest && is_missing_from(reader, id, (frame_id)(busiest - 1))) {
			frames[id].whole = (frame_id)(busiest - 1);
			frames[id].is_part = true;
		}
	}
}

/* The frames inlined in it have had their turn. */
static void count_entries(struct line_reader *reader, frame_id id)
{
	if (reader->has_counts && reader->has_zeros)
		join_merged_copies(reader, id);
	for (frame_id at = reader->frames[id].last_inlined; at != NONE;
	     at = reader->frames[at].inlined_before)
		count_inlined_entries(reader, at);
	if (reader->profile->frames[id].parent == NONE)
		count_function_entries(reader, id);
}

static uint32_t deepest_context(const struct line_reader *reader)
{
	uint64_t at_depth[DEEPEST_CONTEXT + 1] = {0}, total = 0;
	uint32_t depth = 0;

	for (size_t i = 0; i < reader->profile->record_count; i++) {
		const struct input_frame *frame =
			&reader->frames[reader->profile->records[i].frame];

		for (uint32_t at = 1; frame->entries && at <= frame->depth && at <= DEEPEST_CONTEXT;
		     at++)
			at_depth[at]++;
	}
	while (depth < DEEPEST_CONTEXT && (total += at_depth[depth + 1]) <= MOST_CONTEXT_LINES)
		depth++;
	return depth;
}

static uint32_t item_count_of(const struct line_reader *reader, const struct input_frame *frame)
{
	return 1 + (frame->depth < reader->deepest ? frame->depth : reader->deepest);
}

/* A copy that never ran says nothing: its lines may be just those that others optimised away. */
static void add_frame(struct line_reader *reader, frame_id id)
{
	const struct frame *from = &reader->profile->frames[id];
	struct line_table *table = reader->table;
	struct input_frame *frame = &reader->frames[id];
	const bool is_inlined = from->parent != NONE;

	if (!frame->entries && (is_inlined || !reader->has_zeros))
		frame->name = NONE;
	if (frame->name == NONE || frame->is_added)
		return;
	frame->is_added = true;
	if (frame->whole != NONE) {
		add_frame(reader, frame->whole);
		memcpy(frame->items, reader->frames[frame->whole].items, sizeof frame->items);
		return;
	}
	frame->items[0] = line_table_item(table, ITEM_FUNCTION, NONE, frame->name);
	for (uint32_t i = 1; i < item_count_of(reader, frame); i++)
		frame->items[i] = line_table_item(
			table, ITEM_CONTEXT,
			line_table_item(table, ITEM_LINE, reader->frames[from->parent].items[i - 1],
					from->site.offset),
			frame->name);
	for (uint32_t i = 0; i < item_count_of(reader, frame); i++)
		line_table_add(table, frame->items[i], frame->is_part ? 0 : frame->entries);
	/* From version 21, clang takes a function's first line for its entries. */
	raise_to(&line_at(reader, id, 0)->own, frame->is_part ? 0 : frame->entries);
}

/* Samples may fall in a part alone. */
static void enter_function_of_part(struct line_table *table, const struct input_frame *part)
{
	if (!table->counts[by_name_get(&table->places, part->items[0])].count) {
		line_table_add(table, part->items[0], SEEN);
		line_table_add(table, line_table_item(table, ITEM_LINE, part->items[0], 0), SEEN);
	}
}

static void add_line(struct line_reader *reader, const struct input_line *line)
{
	const struct input_frame *frame = &reader->frames[line->frame];
	const bool is_merged =
		frame->whole != NONE && frame->whole != reader->profile->frames[line->frame].parent;

	if (frame->name == NONE || (!count_of(line) && (!reader->has_zeros || is_merged)))
		return;
	for (uint32_t i = 0; i < item_count_of(reader, frame); i++)
		line_table_add(
			reader->table,
			line_table_item(reader->table, ITEM_LINE, frame->items[i], line->offset),
			count_of(line));
}

/* Whatever the edges measure, the targets of a line share its count. */
static void add_call(struct line_reader *reader, const struct record *call)
{
	struct line_table *table = reader->table;
	const struct input_frame *frame = &reader->frames[call->frame];
	const struct input_line *line = line_at(reader, call->frame, call->location.offset);
	const uint64_t share =
		count_divide(uint128_product(call->count, count_of(line)), line->calls);
	const uint64_t count = reader->has_counts && call->count < share ? call->count : share;

	for (uint32_t i = 0; i < item_count_of(reader, frame); i++)
		line_table_add(table,
			       line_table_item(table, ITEM_CALL,
					       line_table_item(table, ITEM_LINE, frame->items[i],
							       line->offset),
					       stem_of(reader, call->target)),
			       count);
}

void line_table_add_profile(struct line_table *table, const struct profile *profile)
{
	const struct record *const records = profile->records;
	struct line_reader reader = {.table = table,
				     .profile = profile,
				     .has_counts = has_line_counts(&profile->meta),
				     .has_zeros = has_block_coverage(&profile->meta),
				     .frames =
					     xcalloc(profile->frame_count, sizeof *reader.frames)};

	GROW(reader.lines, reader.line_capacity, profile->frame_count);
	for (frame_id id = 0; id < profile->frame_count; id++)
		name_frame(&reader, id);
	for (size_t i = 0; i < profile->record_count; i++)
		if (is_of_line(&reader, &records[i]))
			read_record(&reader, &records[i]);
	for (frame_id id = (frame_id)profile->frame_count; id--;)
		if (reader.frames[id].name != NONE)
			count_entries(&reader, id);
	reader.deepest = deepest_context(&reader);
	for (frame_id id = 0; id < profile->frame_count; id++)
		add_frame(&reader, id);
	for (struct input_frame *at = reader.frames; at < reader.frames + profile->frame_count;
	     at++)
		if (at->is_part && at->entries)
			enter_function_of_part(table, at);
	for (size_t i = 0; i < reader.line_count; i++)
		add_line(&reader, &reader.lines[i]);
	for (size_t i = 0; i < profile->record_count; i++)
		if (is_of_line(&reader, &records[i]) && is_counted_call(&reader, &records[i]))
			add_call(&reader, &records[i]);
	free(reader.frames);
	free(reader.lines);
	map_release(&reader.line_index);
	map_release(&reader.busiest_copies);
	by_name_release(&reader.only_inlined);
}
