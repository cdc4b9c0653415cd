/* How much of a profile is in a link's result. */
#ifndef LINK_COVERAGE_H
#define LINK_COVERAGE_H

#include "binary/binary.h"
#include "profile/graph.h"

/* Of the functions that ran, leaving aside those that every program has, and those that the
 * profiled build inlined if this one lacks them too. */
struct coverage {
	size_t found, total;
	size_t unchanged; /* found, with the profile's size if it gives one, and not inlined there
			   */
};

/* What some code has under the name of one of the profile's functions. */
struct presence {
	bool found;
	uint64_t size;
};

/* The array has an element for each node. */
struct coverage coverage_count(const struct presence *presence, const struct graph *graph);
/* Counts the functions that the result has under the same names. */
struct coverage coverage_by_name(const struct binary *result, const struct graph *graph);
bool coverage_is_unchanged(struct coverage coverage, unsigned percent);
/* Fails, naming the profile, if even matching finds too little of it in the result. */
bool coverage_check_fit(struct coverage by_name, const struct binary *result,
			const struct graph *graph, const char *profile, struct error *error);

#endif
