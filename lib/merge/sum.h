/* llvm-profdata's arithmetic, for runs of one build: every count times its weight, added. */
#ifndef MERGE_SUM_H
#define MERGE_SUM_H

#include "merge/block-sum.h"
#include "merge/recording-coverage.h"

/* Starts zeroed. The counts themselves collect in the result. */
struct sum {
	struct fact_means *facts;
	size_t fact_count, fact_capacity;
	struct by_name by_name;
	/* Of the inputs that list no inlined function. A ran.weight has those that name it. */
	uint64_t blind_runs;
	struct mean run_size;
	frame_id *places; /* of the current input's frames */
	size_t place_capacity;
	bool has_contexts;
	uint64_t runs; /* without those that come in pieces, until the end */
	struct recording_coverages recordings; /* those that do */
	char *unresolved_build;		       /* the build-id; NULL if the inputs have names */
	struct block_sum blocks;
};

/* The graph is the input's, and runs is how many it covers. The error has no place. */
bool sum_add(struct sum *sum, struct profile *result, const struct profile *input,
	     const struct graph *graph, uint64_t weight, uint64_t runs, struct error *error);
/* Gives the result's functions their facts, and returns how many runs it covers. */
uint64_t sum_finish(struct sum *sum, struct profile *result);
void sum_release(struct sum *sum);

#endif
