/* Listing nodes depth first, each once. */
#ifndef ORDER_DEPTH_FIRST_H
#define ORDER_DEPTH_FIRST_H

#include "profile/graph.h"

struct walk {
	const struct graph *graph;
	node_id *listed; /* with room for every node */
	size_t count;
	bool *seen;
	node_id *stack;
};

void walk_init(struct walk *walk, const struct graph *graph);
/* Lists a node, then all that it reaches through functions that did not run. No unused cold part.
 */
void walk_from(struct walk *walk, node_id root);
/* Hands the list to the caller, and releases the rest. */
node_id *walk_detach(struct walk *walk, size_t *count);

#endif
