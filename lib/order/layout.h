/* Which of a profile's functions to place, and where. */
#ifndef ORDER_LAYOUT_H
#define ORDER_LAYOUT_H

#include "profile/graph.h"

/* The graph is sorted, and placed has room for all its nodes. Returns how many it got. */
size_t layout(const struct graph *graph, node_id *placed);

#endif
