#include "merge/line-sums.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "merge/line-budget.h"
#include "merge/line-reader.h"
#include "merge/minority.h"
#include "profile/evidence.h"

enum {
	/* Costs have less say than counts, since a slow line passes for a busy one. */
	COUNTS_OVER_COSTS = 16,
	/* With this limit, an eighth of the weight gets at most half of the say. */
	MOST_TIMES_MEAN_SAY = 4,
	MOST_TIMES_EVIDENCE = 8,
	/* An eighth of the weight may add this, and twice a vote's size, that few others know. */
	LEAST_ALLOWANCE_BYTES = 256 << 10,
};

/* Of one function or context in one vote. */
struct frame_lines {
	uint32_t all, uncovered;
};

struct counter {
	struct line_sums *sums;
	struct line_table *table;
	const struct votes *votes;
	uint64_t most_say;
	uint128 total_say;
	uint64_t allowance;
	struct by_name covered_versions;
	bool has_covered_version;
	struct frame_lines *frames; /* by item */
};

static uint64_t say_of(const struct vote *vote, uint64_t most)
{
	const uint64_t say = evidence_say(vote->evidence) *
			     (has_line_counts(&vote->meta) ? COUNTS_OVER_COSTS : 1);

	return say < most ? say : most;
}

static uint128 total_say(const struct votes *votes, uint64_t most)
{
	uint128 total = uint128_of(0);

	for (const struct vote *at = votes->items; at < votes->items + votes->count; at++)
		total = uint128_add(total, uint128_product(at->weight, say_of(at, most)));
	return total;
}

/* Returns the size of the vote. */
static uint64_t add_knowledge(struct counter *counter, const struct vote *vote)
{
	const struct line_table *table = counter->table;
	const uint64_t covered = has_block_coverage(&vote->meta) ? vote->weight : 0;
	uint64_t bytes = 0;

	if (covered && vote->version != NONE) {
		by_name_set(&counter->covered_versions, vote->version, 0);
		counter->has_covered_version = true;
	}
	counter->sums->weight += vote->weight;
	counter->sums->covered_weight += covered;
	for (const struct item_count *at = table->counts; at < table->counts + table->count_count;
	     at++) {
		struct item_sum *item = &counter->sums->items[at->item];

		item->known += vote->weight;
		item->ran += at->count ? vote->weight : 0;
		item->covered += covered;
		bytes += line_item_bytes(&table->items[at->item], counter->votes->names);
	}
	return bytes;
}

/*
 * Anyone can claim many samples, so a vote's say is held to what more than a minority has, and to a
 * few times the mean. Lowering the cap lowers the mean too, so the cap is searched for.
 */
static void cap_says(struct counter *counter, struct weighted_value *claims)
{
	const struct vote *votes = counter->votes->items;

	for (size_t i = 0; i < counter->votes->count; i++)
		claims[i] = (struct weighted_value){say_of(&votes[i], UINT64_MAX), votes[i].weight};

	uint64_t low = 1, high = upper_quantile(claims, counter->votes->count, MINORITY_PARTS);

	while (low < high) {
		const uint64_t cap = (low + high + 1) / 2;
		const uint64_t mean = count_divide(total_say(counter->votes, cap),
						   uint128_of(counter->sums->weight));

		if (cap <= MOST_TIMES_MEAN_SAY * mean)
			low = cap;
		else
			high = cap - 1;
	}
	counter->most_say = low;
	counter->total_say = total_say(counter->votes, low);
}

/* A minority's claim must not pass a poor result off as a good one. */
static void add_evidence(struct counter *counter, struct weighted_value *claims)
{
	const struct votes *votes = counter->votes;

	for (size_t i = 0; i < votes->count; i++)
		claims[i] =
			(struct weighted_value){votes->items[i].evidence, votes->items[i].weight};

	const uint64_t credible = upper_quantile(claims, counter->votes->count, MINORITY_PARTS);

	for (size_t i = 0; i < votes->count; i++)
		counter->sums->evidence = evidence_add(
			counter->sums->evidence, claims[i].value / MOST_TIMES_EVIDENCE > credible
							 ? credible * MOST_TIMES_EVIDENCE
							 : claims[i].value);
}

/* A vote without a sample tells only what ran. */
static uint64_t share_of(const struct counter *counter, const struct vote *vote)
{
	const uint64_t say = vote->weight * say_of(vote, counter->most_say);

	return vote->evidence ? count_divide(uint128_product(say, SUMS_TOTAL), counter->total_say)
			      : 1;
}

static void add_counts(struct counter *counter, const struct vote *vote)
{
	const struct line_table *table = counter->table;
	const struct item_count *const end = table->counts + table->count_count;
	const uint64_t share = share_of(counter, vote);
	uint128 total = uint128_of(0);

	for (const struct item_count *at = table->counts; at < end; at++)
		if (table->items[at->item].kind == ITEM_LINE && !table->items[at->item].in_context)
			total = uint128_add(total, uint128_of(at->count));
	for (const struct item_count *at = table->counts; at < end; at++) {
		const struct line_item *item = &table->items[at->item];
		struct item_sum *sum = &counter->sums->items[at->item];

		sum->count += count_divide(uint128_product(at->count, share), total);
		if (item->kind == ITEM_CONTEXT) {
			const uint64_t site =
				table->counts[by_name_get(&table->places, item->parent)].count;

			sum->explained += count_divide(uint128_product(site, share), total);
		}
	}
}

static bool is_of_other_release(const struct counter *counter, const struct vote *vote)
{
	return vote->version != NONE && counter->has_covered_version &&
	       by_name_get(&counter->covered_versions, vote->version) == NONE;
}

/*
 * A vote with coverage knows all lines of a function that it ran. One without knows only those that
 * it sampled, so its silence means nothing, unless it seems to have had other source: it is of a
 * release that no coverage is of, or over a quarter of its lines there are unknown to the coverage.
 */
static void add_confirmations(struct counter *counter, const struct vote *vote)
{
	const struct line_table *table = counter->table;
	const struct item_count *const end = table->counts + table->count_count;
	const bool covered = has_block_coverage(&vote->meta);
	const bool other_release = is_of_other_release(counter, vote);
	struct item_sum *item_sums = counter->sums->items;

	for (const struct item_count *at = table->counts; at < end; at++)
		counter->frames[at->item] = (struct frame_lines){0, 0};
	for (const struct item_count *at = table->counts; at < end; at++) {
		const struct line_item *item = &table->items[at->item];

		if (item->kind == ITEM_LINE && item->value) {
			counter->frames[item->parent].all++;
			counter->frames[item->parent].uncovered += !item_sums[at->item].covered;
		}
	}
	for (const struct item_count *at = table->counts; at < end; at++) {
		const struct line_item *item = &table->items[at->item];
		const item_id frame = item->kind == ITEM_LINE ? item->parent : at->item;
		const struct frame_lines *lines = &counter->frames[frame];

		if (covered || (is_quorum(item_sums[frame].covered, item_sums[frame].known) &&
				(other_release || lines->uncovered > lines->all / 4)))
			item_sums[at->item].confirmed += vote->weight;
	}
}

/* Uses up the table's counts. */
static void admit_items(struct counter *counter, const struct vote *vote)
{
	struct line_table *table = counter->table;
	struct line_sums *sums = counter->sums;
	const size_t count = table->count_count;

	line_table_clear(table);
	for (size_t i = 0; i < count; i++) {
		const struct item_count at = table->counts[i];

		if (!is_minority(sums->items[at.item].known, sums->weight))
			sums->items[at.item].admitted = true;
		else
			line_table_add(table, at.item, at.count);
	}
	line_budget_apply(table, counter->votes->names,
			  count_scale(counter->allowance, 8 * vote->weight, sums->weight));
	for (size_t i = 0; i < table->count_count; i++)
		sums->items[table->counts[i].item].admitted = true;
}

bool line_sums_compute(struct line_sums *sums, struct line_votes *lines, struct error *error)
{
	const struct votes *votes = &lines->votes;
	struct weighted_value *claims = xcalloc(votes->count, sizeof *claims);
	struct counter counter = {.sums = sums,
				  .table = &lines->table,
				  .votes = votes,
				  .frames = xcalloc(lines->table.count, sizeof *counter.frames)};
	bool ok = true;

	*sums = (struct line_sums){.items = xcalloc(lines->table.count, sizeof *sums->items)};
	for (size_t i = 0;
	     i < votes->count && (ok = line_votes_load(lines, &votes->items[i], error)); i++)
		claims[i] = (struct weighted_value){add_knowledge(&counter, &votes->items[i]),
						    votes->items[i].weight};
	if (ok) {
		counter.allowance = LEAST_ALLOWANCE_BYTES +
				    2 * upper_quantile(claims, votes->count, MINORITY_PARTS);
		cap_says(&counter, claims);
		add_evidence(&counter, claims);
	}
	for (const struct vote *at = votes->items;
	     ok && at < votes->items + votes->count && (ok = line_votes_load(lines, at, error));
	     at++) {
		add_counts(&counter, at);
		add_confirmations(&counter, at);
		admit_items(&counter, at);
	}
	by_name_release(&counter.covered_versions);
	free(counter.frames);
	free(claims);
	return ok;
}
