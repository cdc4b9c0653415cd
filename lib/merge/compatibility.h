/* Warns when the inputs of a sum are of different builds, or count different things. */
#ifndef MERGE_COMPATIBILITY_H
#define MERGE_COMPATIBILITY_H

#include "profile/graph.h"

enum compared_key {
	COMPARED_BUILD_ID,
	COMPARED_ARCHITECTURE,
	COMPARED_BINARY,
	COMPARED_COSTS,
	COMPARED_EDGES,
	COMPARED_OFFSETS,
	COMPARED_KEYS
};

/* Starts zeroed. */
struct compatibility {
	struct first_value {
		char *text, *source;
		bool disputed;
	} values[COMPARED_KEYS];
};

/* Warns at most once for each key. An input that lacks a key agrees with any other. */
void compatibility_check(struct compatibility *compatibility, const struct meta *meta,
			 const struct graph *graph, const char *source);
void compatibility_release(struct compatibility *compatibility);

#endif
