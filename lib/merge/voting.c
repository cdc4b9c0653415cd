#include "merge/voting.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "merge/minority.h"
#include "merge/outliers.h"
#include "merge/size-limit.h"
#include "profile/evidence.h"

enum {
	MAGNITUDES = 32, /* of a function's size; the last stands for all greater ones too */
	MOST_TIMES_MEDIAN = 4,
};

static int compare_digests(const struct vote *a, const struct vote *b)
{
	return memcmp(&a->digest, &b->digest, sizeof a->digest);
}

/*
 * Of some copies the first counts: the heaviest, so that a light one cannot silence the original.
 * Nothing tells which of two equally heavy ones is the original, so the one that claims less wins.
 */
static int compare_contents(const void *first, const void *second)
{
	const struct vote *a = first, *b = second;
	const int orders[] = {compare_digests(a, b), COMPARE(b->weight, a->weight),
			      COMPARE(a->differs_from_most, b->differs_from_most),
			      COMPARE(a->says[SAY_ON_COSTS], b->says[SAY_ON_COSTS]),
			      COMPARE(a->says[SAY_ON_EDGES], b->says[SAY_ON_EDGES])};

	for (size_t i = 0; i < COUNT_OF(orders); i++)
		if (orders[i])
			return orders[i];
	return strcmp(a->json, b->json);
}

static int compare_submitters(const void *first, const void *second)
{
	const struct vote *a = first, *b = second;

	return a->submitter != b->submitter ? COMPARE(a->submitter, b->submitter)
					    : compare_contents(a, b);
}

/* Drops each vote that weighs nothing, or is a copy of the one before. */
static void drop_copies(struct votes *votes, bool across_submitters)
{
	votes_drop_weightless(votes);
	for (size_t i = 1; i < votes->count; i++) {
		struct vote *vote = &votes->items[i];

		if (compare_digests(vote - 1, vote) == 0 &&
		    (across_submitters || votes_share_submitter(vote - 1, vote)))
			vote->weight = 0;
	}
	votes_drop_weightless(votes);
}

static void cap_submitters(struct votes *votes, uint64_t cap)
{
	struct vote *items = votes->items;

	for (size_t first = 0, end; first < votes->count; first = end) {
		uint64_t total = items[first].weight;

		for (end = first + 1;
		     end < votes->count && votes_share_submitter(&items[first], &items[end]); end++)
			total += items[end].weight;
		/* Rounded down, or a crowd of tiny shares would add up to more than the cap. */
		for (size_t i = first; items[first].submitter != NONE && total > cap && i < end;
		     i++)
			items[i].weight = items[i].weight * cap / total;
	}
}

static void compare_with_most(struct votes *votes)
{
	uint64_t weights[2] = {0, 0};

	for (size_t i = 0; i < votes->count; i++)
		weights[votes->items[i].complete] += votes->items[i].weight;
	for (size_t i = 0; i < votes->count; i++)
		votes->items[i].differs_from_most =
			votes->items[i].complete != (weights[true] > weights[false]);
}

bool voting_settle_weights(struct votes *votes, const struct voting_limits *limits,
			   struct error *error)
{
	if (!votes_join_pieces(votes, NULL, NULL, error))
		return false;
	for (size_t i = 0; i < votes->count; i++)
		if (votes->items[i].weight > limits->max_weight)
			votes->items[i].weight = limits->max_weight;
	compare_with_most(votes);
	sort_array(votes->items, votes->count, sizeof *votes->items, compare_submitters);
	drop_copies(votes, false);
	cap_submitters(votes, limits->max_submitter_weight);
	/* Only now, or a copy would drag the original under the cap of whoever copied it. */
	sort_array(votes->items, votes->count, sizeof *votes->items, compare_contents);
	drop_copies(votes, true);
	sort_array(votes->items, votes->count, sizeof *votes->items, compare_submitters);
	return true;
}

/* For one function, the weight behind the sizes from each power of two up to the next. */
struct size_claims {
	uint64_t weights[MAGNITUDES], total;
};

static size_t magnitude_of(uint64_t size)
{
	size_t magnitude = 0;

	while (magnitude + 1 < MAGNITUDES && (size >>= 1))
		magnitude++;
	return magnitude;
}

static void add_claims(struct size_claims *claims, const struct profile *consensus,
		       const struct graph *graph, uint64_t weight)
{
	for (const struct node *at = graph->nodes; at < graph->nodes + graph->node_count; at++) {
		const frame_id frame = by_name_get(&consensus->functions, at->name);

		if (frame != NONE && at->facts.size) {
			claims[frame].weights[magnitude_of(at->facts.size)] += weight;
			claims[frame].total += weight;
		}
	}
}

/* A multiple of the weighted median, which is rounded down to a power of two. */
static uint64_t largest_credible(const struct size_claims *claims)
{
	size_t median = 0;

	for (uint64_t weight = claims->weights[0]; 2 * weight < claims->total;)
		weight += claims->weights[++median];
	return (uint64_t)MOST_TIMES_MEDIAN << median;
}

static bool has_sizes(const struct profile *profile)
{
	for (size_t i = 0; i < profile->frame_count; i++)
		if (profile->frames[i].facts.size)
			return true;
	return false;
}

/* Counts are scaled, but a size is any number, so one claim could otherwise set the mean. */
static bool cap_function_sizes(struct profile *consensus, struct votes *votes, struct error *error)
{
	if (!has_sizes(consensus))
		return true;

	struct size_claims *claims = xcalloc(consensus->frame_count, sizeof *claims);
	bool ok = true;

	for (size_t i = 0; ok && i < votes->count; i++) {
		const struct graph *graph = votes_load(votes, &votes->items[i], error);

		if ((ok = graph))
			add_claims(claims, consensus, graph, votes->items[i].weight);
	}
	for (size_t i = 0; ok && i < consensus->frame_count; i++) {
		const uint64_t largest = largest_credible(&claims[i]);

		if (consensus->frames[i].facts.size > largest)
			consensus->frames[i].facts.size = largest;
	}
	free(claims);
	return ok;
}

/* Anyone can claim many samples, so a vote's say is held to what more than a minority has. */
static uint64_t greatest_credible_say(const struct votes *votes, enum say kind)
{
	struct weighted_value *says = xcalloc(votes->count, sizeof *says);
	size_t count = 0;

	for (const struct vote *at = votes->items; at < votes->items + votes->count; at++)
		if (at->says[kind] && !at->is_outlier)
			says[count++] = (struct weighted_value){at->says[kind], at->weight};

	const uint64_t say = count ? upper_quantile(says, count, MINORITY_PARTS) : EVIDENCE_CAP;

	free(says);
	return say;
}

/* Adds each vote to the merge, or to that of the outliers. */
static bool add_votes(struct merge *merge, struct merge *outliers, struct votes *votes,
		      struct error *error)
{
	const uint64_t most[SAY_COUNT] = {greatest_credible_say(votes, SAY_ON_COSTS),
					  greatest_credible_say(votes, SAY_ON_EDGES)};

	for (const struct vote *at = votes->items; at < votes->items + votes->count; at++) {
		struct consensus_input input = {&at->meta, votes_load(votes, at, error), at->weight,
						.source = at->source};

		if (!input.graph)
			return false;
		for (enum say kind = 0; kind < SAY_COUNT; kind++)
			input.says[kind] =
				at->says[kind] < most[kind] ? at->says[kind] : most[kind];
		/* An unchecked vote keeps its say on counts, and has next to none on the rest. */
		for (enum say kind = 0; at->is_unchecked && kind < SAY_COUNT; kind++)
			input.says[kind] *= at->weight;
		input.weight = at->is_unchecked ? 1 : at->weight;
		merge_add_graph(at->is_outlier ? outliers : merge, &input);
		overlaps_add(&merge->overlaps, input.graph, input.source);
	}
	return true;
}

static bool merge_votes(struct merge *merge, struct votes *votes, struct error *error)
{
	struct merge outliers;
	uint64_t room;

	merge_init(&outliers, MERGE_CONSENSUS, votes->names);
	merge->consensus.is_vote = outliers.consensus.is_vote = true;

	const bool ok = outliers_mark(votes, &room, error) &&
			add_votes(merge, &outliers, votes, error) && merge_finish(merge, error) &&
			(!outliers.inputs || merge_finish(&outliers, error));

	if (ok)
		outliers_append(&merge->result, &outliers.result, room);
	merge_release(&outliers);
	return ok;
}

bool voting_merge(struct merge *merge, struct votes *votes, const struct voting_limits *limits,
		  struct error *error)
{
	if (!voting_settle_weights(votes, limits, error))
		return false;
	return !votes->count || (merge_votes(merge, votes, error) &&
				 size_limit_apply(&merge->result, votes, limits, error) &&
				 cap_function_sizes(&merge->result, votes, error));
}
