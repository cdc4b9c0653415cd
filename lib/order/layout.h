/* Which of a profile's functions to place, and where. */
#ifndef ORDER_LAYOUT_H
#define ORDER_LAYOUT_H

#include "profile/graph.h"

/* Those that ran, or all of a static graph, for the caller to free. The graph is sorted. */
node_id *layout_functions(const struct graph *graph, size_t *count);

#endif
