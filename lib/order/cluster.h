/* Call-chain clustering: each function goes after the caller that calls it most. */
#ifndef ORDER_CLUSTER_H
#define ORDER_CLUSTER_H

#include "profile/graph.h"

/* Each node's share of the costs plus its share of the calls, for the caller to free. */
double *cluster_heat(const struct graph *graph);

/* Rearranges some nodes of a sorted graph, hottest cluster first, by the edges among them. */
void cluster_functions(const struct graph *graph, const double *heat, node_id *nodes, size_t count);

#endif
