/* Carrying a profile over to another build of the program. */
#ifndef ORDER_MATCH_H
#define ORDER_MATCH_H

#include "binary/binary.h"
#include "profile/graph.h"

struct match {
	/*
	 * In the build's names and sizes. Where something ran, its only static edges lead to new
	 * functions that their callers are likely to need.
	 */
	struct profile profile;
	/* Functions of the profile that are worth gathering after all the others. */
	name_id *reserve;
	size_t reserve_count;
};

/* The graph is the old profile's, sorted. */
void match_init(struct match *match, const struct graph *old, const struct binary *build);
void match_release(struct match *match);

#endif
