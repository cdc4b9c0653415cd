/* Which functions run so often, for their size, that they should share a few pages. */
#ifndef ORDER_HOT_H
#define ORDER_HOT_H

#include "profile/graph.h"

/* Whether each node is hot, for the caller to free. */
bool *hot_functions(const struct graph *graph);

#endif
