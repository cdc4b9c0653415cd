/*
 * Finds the inputs of a consensus that share next to no function with the others, as a profile of
 * the wrong program does. Starts zeroed.
 */
#ifndef MERGE_MISFITS_H
#define MERGE_MISFITS_H

#include "profile/graph.h"

/* Inlined functions, and those that did not run, are not counted. */
struct overlap {
	name_id source;
	uint32_t functions, shared;
};

struct overlaps {
	struct overlap *inputs;
	size_t count, capacity;
	struct by_name first_inputs; /* that ran each function, until a second does */
};

/* An input whose source is NONE is never reported. */
void overlaps_add(struct overlaps *overlaps, const struct graph *graph, name_id source);
/* The misfits, by the text of their source, for the caller to free. */
struct overlap *misfits_find(const struct overlaps *overlaps, const struct names *names,
			     size_t *count);
/* One warning for each. */
void misfits_warn(const struct overlaps *overlaps, const struct names *names);
void overlaps_release(struct overlaps *overlaps);

#endif
