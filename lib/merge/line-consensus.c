#include "merge/line-consensus.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "merge/line-budget.h"
#include "merge/line-sums.h"
#include "merge/minority.h"
#include "profile/evidence.h"

enum {
	/* The lines then add up to 10^9, so that no count passes the 32 bits of a branch weight. */
	SUM_PER_COUNT = 1000000000,
	/* GCC before 16 compiles a function whose counts are all 0 or 1 for size. */
	LEAST_COUNT = 2,
	/* A line is rare if the busiest of its function runs this many times as often. */
	RARE_RATIO = 64,
	LONGEST_KEPT_VALUE = 1024,
	ENVELOPE_BYTES = 256, /* the header's lines that do not come from the votes, and the end */
};

struct outcome {
	item_id own; /* the same item in the function itself, outside any context */
	/* For a context and its lines: the entries for which the function's own counts stand in. */
	uint64_t borrowed, own_entries;
	uint64_t count, busiest_line;
	frame_id frame;
	bool kept;
};

struct selection {
	struct line_table *table;
	struct line_sums sums;
	struct outcome *outcomes;
	bool has_zeros;
};

/*
 * Only the builds that inlined a call have counts for its context. The others' calls are taken to
 * go through the function as its calls do on average, so that they too count where it is inlined.
 */
static void settle_count(struct selection *selection, item_id id)
{
	const struct line_item *item = &selection->table->items[id];
	const struct item_sum *item_sums = selection->sums.items;
	struct outcome *outcome = &selection->outcomes[id];

	outcome->count = item_sums[id].count;
	if (!item->in_context)
		return;

	const struct outcome *parent = &selection->outcomes[item->parent];

	if (item->kind == ITEM_CONTEXT) {
		outcome->own = line_table_find(selection->table, ITEM_FUNCTION, NONE, item->value);
		outcome->own_entries = item_sums[outcome->own].count;
		outcome->borrowed = parent->count - item_sums[id].explained;
		if (outcome->borrowed > outcome->own_entries)
			outcome->borrowed = outcome->own_entries;
	} else {
		outcome->own =
			line_table_find(selection->table, item->kind, parent->own, item->value);
		outcome->own_entries = parent->own_entries;
		outcome->borrowed = parent->borrowed;
	}
	outcome->count +=
		count_scale(item_sums[outcome->own].count, outcome->borrowed, outcome->own_entries);
}

static bool is_proved_cold(const struct selection *selection, item_id frame)
{
	const struct item_sum *sum = &selection->sums.items[frame];

	return selection->has_zeros && is_quorum(sum->covered, sum->known);
}

/*
 * A line that is rare in some builds and unknown in others may be a busy one in those, whose source
 * or optimiser differed. It is left unknown, for the compiler to infer.
 */
static bool keeps_line(const struct selection *selection, item_id line, item_id frame)
{
	const uint64_t count = selection->outcomes[line].count;
	const uint64_t entitled = selection->sums.items[frame].confirmed;

	if (count > selection->outcomes[frame].busiest_line / RARE_RATIO)
		return true;
	return (count || is_proved_cold(selection, frame)) &&
	       entitled - selection->sums.items[line].confirmed <= entitled / 4;
}

/* A context needs a quorum, since clang takes a call for cold if it cannot inline it likewise. */
static bool keeps(const struct selection *selection, item_id id)
{
	const struct line_item *item = &selection->table->items[id];
	const struct item_sum *item_sums = selection->sums.items;

	if (!item_sums[id].admitted ||
	    (item->parent != NONE && !selection->outcomes[item->parent].kept))
		return false;
	if (item->kind == ITEM_FUNCTION)
		return item_sums[id].count || is_proved_cold(selection, id);
	if (item->kind == ITEM_LINE)
		return keeps_line(selection, id, item->parent);
	return item->kind == ITEM_CALL || is_quorum(item_sums[id].ran, item_sums[item->parent].ran);
}

/* Leaves the chosen items in the table's counts, ranked for a budget. */
static void choose_items(struct selection *selection)
{
	struct line_table *table = selection->table;
	struct outcome *outcomes = selection->outcomes;

	for (item_id id = 0; id < table->count; id++) {
		const struct line_item *item = &table->items[id];

		settle_count(selection, id);
		if (item->kind == ITEM_LINE &&
		    outcomes[item->parent].busiest_line < outcomes[id].count)
			outcomes[item->parent].busiest_line = outcomes[id].count;
	}
	line_table_clear(table);
	for (item_id id = 0; id < table->count; id++) {
		const uint64_t widely_known =
			!is_minority(selection->sums.items[id].known, selection->sums.weight);

		if ((outcomes[id].kept = keeps(selection, id)))
			line_table_add(table, id, widely_known << 63 | outcomes[id].count);
	}
}

static uint64_t written_count(uint64_t summed)
{
	const uint64_t count = count_scale(summed, 1, SUM_PER_COUNT);

	return count && count < LEAST_COUNT ? LEAST_COUNT : count;
}

static void write_item(struct selection *selection, item_id id, struct profile *result)
{
	const struct line_item *items = selection->table->items, *item = &items[id];
	struct outcome *outcome = &selection->outcomes[id];
	const uint64_t count = written_count(outcome->count);

	if (item->kind == ITEM_FUNCTION) {
		outcome->frame = profile_frame(result, item->value);
		result->frames[outcome->frame].head = count;
		return;
	}

	const struct location line = {items[item->kind == ITEM_LINE ? id : item->parent].value, 0};
	const frame_id frame = outcome->frame = selection->outcomes[item->parent].frame;

	if (item->kind == ITEM_CONTEXT) {
		outcome->frame = profile_inlined(result, frame, line, item->value);
		result->frames[outcome->frame].attributes = ATTRIBUTE_DUPLICATED;
	} else if (item->kind == ITEM_CALL) {
		profile_append_record(
			result, (struct record){frame, RECORD_CALL, line, item->value, count});
	} else {
		profile_append_record(result,
				      (struct record){frame, RECORD_COST, line, NONE, count});
		for (frame_id at = frame; at != NONE; at = result->frames[at].parent)
			result->frames[at].total += count;
	}
}

/* Returns its size, at most. */
static uint64_t write_header(struct meta *header, const struct votes *votes, uint64_t evidence)
{
	static const char *const keys[] = {"architecture", "binary", "buildid", "packaging"};
	uint64_t bytes = ENVELOPE_BYTES, runs = 0;

	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		const char *json = meta_get(&votes->items[0].meta, keys[i]);

		if (json && strlen(json) <= LONGEST_KEPT_VALUE)
			meta_set(header, keys[i], json);
	}
	for (const struct vote *at = votes->items; at < votes->items + votes->count; at++) {
		runs = count_add(runs, meta_runs(&at->meta));
		meta_keep_common(header, &at->meta);
	}
	for (const struct meta_entry *at = header->entries; at < header->entries + header->count;
	     at++)
		bytes += sizeof "# profiledb.: " + strlen(at->key) + strlen(at->json);
	meta_set_string(header, "offsets", "lines");
	meta_set_string(header, "lines", "counts");
	meta_set_count(header, "runs", runs);
	if (evidence != EVIDENCE_EXACT)
		meta_set_count(header, "samples", evidence);
	return bytes;
}

static void write_result(struct selection *selection, struct profile *result, uint64_t bytes)
{
	struct line_table *table = selection->table;
	bool whole = true;

	choose_items(selection);
	line_budget_apply(table, result->names, bytes);
	for (item_id id = 0; id < table->count; id++)
		if (by_name_get(&table->places, id) != NONE)
			write_item(selection, id, result);
		else if (selection->outcomes[id].kept && selection->outcomes[id].count)
			whole &= is_minority(selection->sums.items[id].known,
					     selection->sums.weight);
	if (selection->has_zeros && whole) {
		meta_set_string(&result->meta, "coverage", "blocks");
		meta_set_complete(&result->meta, true);
	}
}

bool line_consensus_make(struct profile *result, struct line_votes *lines,
			 const struct voting_limits *limits, struct error *error)
{
	struct selection selection = {.table = &lines->table};

	if (!line_votes_join_pieces(lines, error) ||
	    (limits && !voting_settle_weights(&lines->votes, limits, error)))
		return false;
	if (!lines->votes.count)
		return true;

	const bool ok = line_sums_compute(&selection.sums, lines, error);
	const uint64_t bytes = limits ? limits->max_lines_bytes : UINT32_MAX - 1;
	const uint64_t header_bytes =
		write_header(&result->meta, &lines->votes, selection.sums.evidence);

	selection.outcomes = xcalloc(lines->table.count, sizeof *selection.outcomes);
	selection.has_zeros = is_quorum(selection.sums.covered_weight, selection.sums.weight);
	if (ok && header_bytes < bytes)
		write_result(&selection, result, bytes - header_bytes);
	free(selection.outcomes);
	free(selection.sums.items);
	return ok;
}
