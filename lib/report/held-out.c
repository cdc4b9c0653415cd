#include "report/held-out.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/alloc.h"

struct keyed_submission {
	uint64_t key;
	size_t place;
};

/*
 * The same on any machine and under any UUID. Copies share a key, and so do the pieces of one
 * recording, since each would tell the consensus what the other ran.
 */
static uint64_t content_key(const struct meta *meta, const struct graph *graph)
{
	const char *recording = meta_get(meta, "recording");
	uint64_t key = 0;

	if (recording)
		return XXH3_64bits(recording, strlen(recording));
	for (node_id node = 0; node < graph->node_count; node++) {
		const char *name = graph_name(graph, node);

		key += XXH3_64bits_withSeed(name, strlen(name), graph->nodes[node].cost);
	}
	return key;
}

static int compare_keys(const void *a, const void *b)
{
	return COMPARE(((const struct keyed_submission *)a)->key,
		       ((const struct keyed_submission *)b)->key);
}

/* Gives each voting submission a fold, and returns the number of folds. */
static size_t assign_folds(struct submission_set *set, size_t *folds)
{
	struct keyed_submission *sorted = xcalloc(set->count, sizeof *sorted);
	size_t count = 0, keys = 0;

	for (size_t i = 0; i < set->count; i++) {
		const struct graph *graph = set->items[i].state == SUBMISSION_VOTING
						    ? submission_set_load(set, i)
						    : NULL;

		folds[i] = SIZE_MAX;
		if (graph)
			sorted[count++] = (struct keyed_submission){
				content_key(&set->items[i].meta, graph), i};
	}
	sort_array(sorted, count, sizeof *sorted, compare_keys);
	for (size_t i = 0; i < count; i++) {
		keys += !i || sorted[i].key != sorted[i - 1].key;
		folds[sorted[i].place] = (keys - 1) % HELD_OUT_FOLDS;
	}
	free(sorted);
	return keys < HELD_OUT_FOLDS ? keys : HELD_OUT_FOLDS;
}

static void score_fold(struct submission_set *set, const size_t *folds, size_t fold,
		       struct score *scores)
{
	struct batch_reader *reader = set->reader;
	struct order order = {0};
	struct votes others;
	struct merge merge;

	submission_set_votes_outside(set, folds, fold, &others);
	merge_init(&merge, MERGE_CONSENSUS, &set->names);
	if (voting_merge(&merge, &others, &reader->policy.voting, &reader->error))
		order_init(&order, &merge.result, NULL);
	for (size_t i = 0; i < set->count; i++) {
		const struct graph *runs = folds[i] == fold ? submission_set_load(set, i) : NULL;

		if (runs)
			scores[i] = score_order(&order, runs, SCORE_PAGE_BYTES);
	}
	order_release(&order);
	merge_release(&merge);
	votes_release(&others);
}

struct score *held_out_scores(struct submission_set *set)
{
	struct score *scores = xcalloc(set->count, sizeof *scores);
	size_t *folds = xcalloc(set->count, sizeof *folds);
	const size_t count = assign_folds(set, folds);

	for (size_t fold = 0; count > 1 && fold < count && !set->reader->error.status; fold++)
		score_fold(set, folds, fold, scores);
	free(folds);
	return scores;
}
