/* Carrying a profile over to another build of the program. */
#ifndef ORDER_MATCH_H
#define ORDER_MATCH_H

#include "binary/binary.h"
#include "profile/graph.h"

struct match {
	/*
	 * The profile, with the build's names and sizes. Unless it is a static call graph, its
	 * static edges all lead to new functions that their callers are likely to need.
	 */
	struct profile profile;
	/* Small functions that nothing calls directly, to be placed after all the others. */
	name_id *uncalled;
	size_t uncalled_count;
};

/* The graph is the old profile's, sorted. */
void match_init(struct match *match, const struct graph *old, const struct binary *build);
void match_release(struct match *match);

#endif
