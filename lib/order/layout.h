/* Which of a profile's functions to place, and where. */
#ifndef ORDER_LAYOUT_H
#define ORDER_LAYOUT_H

#include "profile/graph.h"

/*
 * The nodes of a sorted graph in the order to link them, for the caller to free: those that ran, or
 * all of a static graph.
 */
node_id *layout_functions(const struct graph *graph, size_t *count);

#endif
