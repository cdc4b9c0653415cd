/* The basic blocks of unresolved profiles of one build, averaged by their runs. Starts zeroed. */
#ifndef MERGE_BLOCK_SUM_H
#define MERGE_BLOCK_SUM_H

#include "base/pair-map.h"
#include "merge/means.h"

struct block_means {
	uint128 ran; /* the sum over the runs */
	struct mean first;
	bool listed;
};

struct block_sum {
	struct map places; /* a block's address and size; its means have the entry's index */
	struct block_means *means;
	size_t capacity;
};

/* The graph is an unresolved profile's. With 0 runs its blocks are only checked. */
bool block_sum_add(struct block_sum *sum, const struct graph *graph, uint64_t runs,
		   struct error *error);
/* Replaces the unknown fields of the result's entries, once those have their ran and first. */
void block_sum_finish(const struct block_sum *sum, struct profile *result, uint64_t all_runs);
void block_sum_release(struct block_sum *sum);

#endif
