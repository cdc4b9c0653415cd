#include "order/depth-first.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "profile/symbol.h"

void depth_first_init(struct depth_first *walk, const struct graph *graph)
{
	*walk = (struct depth_first){
		.graph = graph,
		.listed = xcalloc(graph->node_count, sizeof *walk->listed),
		.seen = xcalloc(graph->node_count, sizeof *walk->seen),
		.stack = xcalloc(graph->edge_count + 1, sizeof *walk->stack),
	};
}

void depth_first_visit(struct depth_first *walk, node_id root)
{
	const struct graph *graph = walk->graph;
	size_t depth = 0;

	for (walk->stack[depth++] = root; depth;) {
		const node_id node = walk->stack[--depth];
		const struct group calls = groups_get(&graph->calls, node);

		if (walk->seen[node] || symbol_is_cold_part(graph_name(graph, node)))
			continue;
		walk->seen[node] = true;
		walk->listed[walk->count++] = node;
		for (size_t i = calls.count; i-- > 0;)
			walk->stack[depth++] = graph->edges[calls.members[i]].callee;
	}
}

node_id *depth_first_detach(struct depth_first *walk, size_t *count)
{
	free(walk->seen);
	free(walk->stack);
	*count = walk->count;
	return walk->listed;
}
