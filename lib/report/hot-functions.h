/* A profile's graph with its totals, and ways to pick functions from it. */
#ifndef REPORT_HOT_FUNCTIONS_H
#define REPORT_HOT_FUNCTIONS_H

#include "profile/graph.h"

struct hot_functions {
	const struct profile *profile;
	struct graph graph;
	double cost, calls; /* of all functions, and on all edges to real ones */
	size_t ran;	    /* how many functions ran, not counting the inlined ones */
	size_t inlined;
	node_id *hottest; /* every node, by cost, entries, share of runs and size; inlined last */
};

void hot_functions_init(struct hot_functions *hot, const struct profile *profile);
void hot_functions_release(struct hot_functions *hot);

/* The edges of a group, busiest first, for the caller to free. */
uint32_t *hot_functions_rank_edges(const struct hot_functions *hot, struct group edges);

/*
 * The function that a user means by a symbol, a demangled name with or without parameters, or a
 * part of one. NONE, with an error that lists any candidates, unless there is exactly one.
 */
node_id hot_functions_find(const struct hot_functions *hot, const char *wanted,
			   struct error *error);

#endif
