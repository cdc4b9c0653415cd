/* Warns when the inputs of a sum are of different builds, or count different things. */
#ifndef MERGE_COMPATIBILITY_H
#define MERGE_COMPATIBILITY_H

#include "profile/graph.h"

enum agreed_key {
	AGREED_BUILD_ID,
	AGREED_ARCHITECTURE,
	AGREED_BINARY,
	AGREED_COSTS,
	AGREED_EDGES,
	AGREED_OFFSETS,
	AGREED_KEYS
};

/* Starts zeroed. */
struct agreement {
	struct first_value {
		char *text, *source;
		bool disputed;
	} values[AGREED_KEYS];
};

/* Warns at most once for each key. An input that lacks a key agrees with any other. */
void agreement_check(struct agreement *agreement, const struct meta *meta,
		     const struct graph *graph, const char *source);
void agreement_release(struct agreement *agreement);

#endif
