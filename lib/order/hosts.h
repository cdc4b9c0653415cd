/* Where the code of a function went, when a build has it only inlined. */
#ifndef ORDER_HOSTS_H
#define ORDER_HOSTS_H

#include "profile/graph.h"

/*
 * For each node of a sorted graph, for the caller to free: itself if its entry in functions is not
 * NONE, or else the nearest such node up its chain of main callers; NONE if there is none.
 */
node_id *hosts_find(const struct graph *graph, const uint32_t *functions);

#endif
