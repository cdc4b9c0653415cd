#include "merge/line-tally.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "merge/line-budget.h"
#include "profile/evidence.h"

enum {
	/* Counts have this many times the say of costs, in which a slow line passes for a busy one.
	 */
	COUNTS_OVER_COSTS = 16,
	/* No vote's say for its weight passes this many times the mean: an eighth gets half at
	 * most. */
	MOST_TIMES_MEAN_SAY = 4,
	MOST_TIMES_EVIDENCE = 8,
	/* What an eighth of the weight may add that few others know, besides twice a vote's size.
	 */
	LEAST_ALLOWANCE_BYTES = 256 << 10,
};

/* A vote's size, say or evidence. */
struct claim {
	uint64_t amount, weight;
};

/* Of one function or context in one vote. */
struct frame_lines {
	uint32_t all, uncovered;
};

struct counter {
	struct line_tally *tally;
	struct line_table *table;
	const struct votes *votes;
	uint64_t most_say;
	uint128 total_say;
	uint64_t allowance;
	struct names covered_versions;
	struct frame_lines *frames; /* by item */
};

static uint64_t say_of(const struct vote *vote, uint64_t most)
{
	const uint64_t say = evidence_say(line_vote_evidence(vote)) *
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
	char *version = covered ? meta_get_plain(&vote->meta, "packaging.version") : NULL;
	uint64_t bytes = 0;

	if (version)
		names_intern(&counter->covered_versions, version, strlen(version));
	free(version);
	counter->tally->weight += vote->weight;
	counter->tally->covered_weight += covered;
	for (const struct item_count *at = table->counts; at < table->counts + table->count_count;
	     at++) {
		struct item_tally *item = &counter->tally->items[at->item];

		item->known += vote->weight;
		item->ran += at->count ? vote->weight : 0;
		item->covered += covered;
		bytes += line_item_bytes(&table->items[at->item], counter->votes->names);
	}
	return bytes;
}

static int largest_first(const void *first, const void *second)
{
	const struct claim *a = first, *b = second;

	return COMPARE(b->amount, a->amount);
}

/* The largest amount that more than a minority claims. */
static uint64_t credible_amount(const struct counter *counter, struct claim *claims)
{
	sort_array(claims, counter->votes->count, sizeof *claims, largest_first);
	for (uint64_t weight = claims->weight; !is_beyond_minority(weight, counter->tally->weight);)
		weight += (++claims)->weight;
	return claims->amount;
}

/*
 * Evidence is only a claim, so no vote gets more say than more than a minority has, or than a few
 * times the mean. Lowering the cap lowers the mean too, so the cap is searched for.
 */
static void cap_says(struct counter *counter, struct claim *claims)
{
	const struct vote *votes = counter->votes->items;

	for (size_t i = 0; i < counter->votes->count; i++)
		claims[i] = (struct claim){say_of(&votes[i], UINT64_MAX), votes[i].weight};

	uint64_t low = 1, high = credible_amount(counter, claims);

	while (low < high) {
		const uint64_t cap = (low + high + 1) / 2;
		const uint64_t mean = count_divide(total_say(counter->votes, cap),
						   uint128_of(counter->tally->weight));

		if (cap <= MOST_TIMES_MEAN_SAY * mean)
			low = cap;
		else
			high = cap - 1;
	}
	counter->most_say = low;
	counter->total_say = total_say(counter->votes, low);
}

/* A minority's claim must not pass a poor result off as a good one. */
static void add_evidence(struct counter *counter, struct claim *claims)
{
	const struct votes *votes = counter->votes;

	for (size_t i = 0; i < votes->count; i++)
		claims[i] = (struct claim){line_vote_evidence(&votes->items[i]),
					   votes->items[i].weight};

	const uint64_t credible = credible_amount(counter, claims);

	for (size_t i = 0; i < votes->count; i++)
		counter->tally->evidence = evidence_add(
			counter->tally->evidence, claims[i].amount / MOST_TIMES_EVIDENCE > credible
							  ? credible * MOST_TIMES_EVIDENCE
							  : claims[i].amount);
}

/* A vote without a sample tells only what ran. */
static uint64_t share_of(const struct counter *counter, const struct vote *vote)
{
	const uint64_t say = vote->weight * say_of(vote, counter->most_say);

	return line_vote_evidence(vote)
		       ? count_divide(uint128_product(say, TALLY_TOTAL), counter->total_say)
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
		struct item_tally *tally = &counter->tally->items[at->item];

		tally->count += count_divide(uint128_product(at->count, share), total);
		if (item->kind == ITEM_CONTEXT) {
			const uint64_t site =
				table->counts[by_name_get(&table->places, item->parent)].count;

			tally->explained += count_divide(uint128_product(site, share), total);
		}
	}
}

static bool is_of_other_release(const struct counter *counter, const struct vote *vote)
{
	char *version = meta_get_plain(&vote->meta, "packaging.version");
	const bool other = version && counter->covered_versions.count &&
			   names_find(&counter->covered_versions, version, strlen(version)) == NONE;

	free(version);
	return other;
}

/*
 * A vote with coverage knows all lines of a function that it ran. One without knows only those that
 * it sampled, so its silence means nothing, unless it seems to have had other source: it is of a
 * release that no coverage is of, or over a quarter of its lines there are strange to the coverage.
 */
static void add_confirmations(struct counter *counter, const struct vote *vote)
{
	const struct line_table *table = counter->table;
	const struct item_count *const end = table->counts + table->count_count;
	const bool covered = has_block_coverage(&vote->meta);
	const bool other_release = is_of_other_release(counter, vote);
	struct item_tally *tallies = counter->tally->items;

	for (const struct item_count *at = table->counts; at < end; at++)
		counter->frames[at->item] = (struct frame_lines){0, 0};
	for (const struct item_count *at = table->counts; at < end; at++) {
		const struct line_item *item = &table->items[at->item];

		if (item->kind == ITEM_LINE && item->value) {
			counter->frames[item->parent].all++;
			counter->frames[item->parent].uncovered += !tallies[at->item].covered;
		}
	}
	for (const struct item_count *at = table->counts; at < end; at++) {
		const struct line_item *item = &table->items[at->item];
		const item_id frame = item->kind == ITEM_LINE ? item->parent : at->item;
		const struct frame_lines *lines = &counter->frames[frame];

		if (covered || (is_quorum(tallies[frame].covered, tallies[frame].known) &&
				(other_release || lines->uncovered > lines->all / 4)))
			tallies[at->item].confirmed += vote->weight;
	}
}

/* Uses up the table's counts. */
static void admit_items(struct counter *counter, const struct vote *vote)
{
	struct line_table *table = counter->table;
	struct line_tally *tally = counter->tally;
	const size_t count = table->count_count;

	line_table_clear(table);
	for (size_t i = 0; i < count; i++) {
		const struct item_count at = table->counts[i];

		if (is_beyond_minority(tally->items[at.item].known, tally->weight))
			tally->items[at.item].admitted = true;
		else
			line_table_add(table, at.item, at.count);
	}
	line_budget_apply(table, counter->votes->names,
			  count_scale(counter->allowance, 8 * vote->weight, tally->weight));
	for (size_t i = 0; i < table->count_count; i++)
		tally->items[table->counts[i].item].admitted = true;
}

bool line_tally_count(struct line_tally *tally, struct line_votes *lines, struct error *error)
{
	const struct votes *votes = &lines->votes;
	struct claim *claims = xcalloc(votes->count, sizeof *claims);
	struct counter counter = {.tally = tally,
				  .table = &lines->table,
				  .votes = votes,
				  .frames = xcalloc(lines->table.count, sizeof *counter.frames)};
	bool ok = true;

	*tally = (struct line_tally){.items = xcalloc(lines->table.count, sizeof *tally->items)};
	for (size_t i = 0;
	     i < votes->count && (ok = line_votes_load(lines, &votes->items[i], error)); i++)
		claims[i] = (struct claim){add_knowledge(&counter, &votes->items[i]),
					   votes->items[i].weight};
	if (ok) {
		counter.allowance = LEAST_ALLOWANCE_BYTES + 2 * credible_amount(&counter, claims);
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
	names_release(&counter.covered_versions);
	free(counter.frames);
	free(claims);
	return ok;
}
