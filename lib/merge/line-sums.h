/* What the votes say of each item of a line table, added up. prof-merge(1) states the rules. */
#ifndef MERGE_LINE_SUMS_H
#define MERGE_LINE_SUMS_H

#include "merge/line-votes.h"

/* The lines of all functions, without their contexts, add up to this. */
#define SUMS_TOTAL (UINT64_C(1000000000) * 1000000000)

struct item_sum {
	uint64_t count;
	/* For a context: how much of its line's count comes from the votes that inlined it. */
	uint64_t explained;
	uint64_t known, ran; /* the weights of the votes that know the item, and that ran it */
	uint64_t covered;    /* that of the votes with block coverage that know it */
	/* That of the votes that know it, and would know all of its function's lines. */
	uint64_t confirmed;
	bool admitted; /* it is widely known, or within the allowance of a vote that knows it */
};

struct line_sums {
	struct item_sum *items; /* for the caller to free */
	uint64_t weight, covered_weight;
	uint64_t evidence;
};

/* The votes have their final weights, none of them 0. */
bool line_sums_compute(struct line_sums *sums, struct line_votes *lines, struct error *error);

#endif
