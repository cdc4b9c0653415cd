/* Listing nodes depth first, each once. */
#ifndef ORDER_DEPTH_FIRST_H
#define ORDER_DEPTH_FIRST_H

#include "profile/graph.h"

struct depth_first {
	const struct graph *graph;
	node_id *listed; /* with room for every node */
	size_t count;
	bool *seen;
	node_id *stack;
};

void depth_first_init(struct depth_first *walk, const struct graph *graph);
/* Lists a node, then all that it reaches. Skips cold parts, and nodes that are already listed. */
void depth_first_visit(struct depth_first *walk, node_id root);
/* Hands the list to the caller, and releases the rest. */
node_id *depth_first_detach(struct depth_first *walk, size_t *count);

#endif
