/* What the votes say of each item of a line table, added up. prof-merge(1) states the rules. */
#ifndef MERGE_LINE_TALLY_H
#define MERGE_LINE_TALLY_H

#include "merge/line-votes.h"

/* The lines of all functions, without their contexts, add up to this. */
#define TALLY_TOTAL (UINT64_C(1000000000) * 1000000000)

struct item_tally {
	uint64_t count;
	/* For a context: how much of its line's count comes from the votes that inlined it. */
	uint64_t explained;
	/* The weights of the votes that know the item, that ran it, and that know it by coverage.
	 */
	uint64_t known, ran, covered;
	/* That of the votes that know it, among those whose silence on a line would be a doubt. */
	uint64_t confirmed;
	bool admitted; /* it is widely known, or within the allowance of a vote that knows it */
};

struct line_tally {
	struct item_tally *items; /* for the caller to free */
	uint64_t weight, covered_weight;
	uint64_t evidence;
};

/* The votes have their final weights, none of them 0. */
bool line_tally_count(struct line_tally *tally, struct line_votes *lines, struct error *error);

/* More than a false minority could have. */
static inline bool is_beyond_minority(uint64_t part, uint64_t whole)
{
	return part > whole / 8;
}

/* Twice that, so that such a minority is no more than half of it. */
static inline bool is_quorum(uint64_t part, uint64_t whole)
{
	return part >= whole - whole * 3 / 4;
}

#endif
