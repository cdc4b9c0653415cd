#include "order/layout.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "order/cluster.h"
#include "profile/symbol.h"

enum {
	BANDS = 16
};

static uint32_t band_of(const struct node *node)
{
	return (node->facts.ran * BANDS + SHARE_ONE / 2) / SHARE_ONE;
}

static bool is_clustered(const struct node *node)
{
	return node->cost || node->facts.first == NONE;
}

static int compare_places(const void *first, const void *second, void *context)
{
	const struct node *nodes = context;
	const struct node *a = &nodes[*(const node_id *)first],
			  *b = &nodes[*(const node_id *)second];

	if (band_of(a) != band_of(b))
		return COMPARE(band_of(b), band_of(a));
	if (is_clustered(a) != is_clustered(b))
		return is_clustered(a) ? -1 : 1;
	return a->facts.first != b->facts.first ? COMPARE(a->facts.first, b->facts.first)
						: COMPARE(a, b);
}

static size_t lay_out_runs(const struct graph *graph, node_id *placed)
{
	const struct node *nodes = graph->nodes;
	double *heat = cluster_heat(graph);
	size_t count = 0;

	for (node_id node = 0; node < graph->node_count; node++)
		if (nodes[node].facts.ran)
			placed[count++] = node;
	sort_with(placed, count, sizeof *placed, compare_places, graph->nodes);
	for (size_t start = 0, end; start < count; start = end + (end == start)) {
		for (end = start; end < count && is_clustered(&nodes[placed[end]]) &&
				  band_of(&nodes[placed[end]]) == band_of(&nodes[placed[start]]);)
			end++;
		if (end > start)
			cluster(graph, heat, placed + start, end - start);
	}
	free(heat);
	return count;
}

struct walk {
	const struct graph *graph;
	node_id *stack, *placed;
	bool *seen;
	size_t count;
};

static void walk_from(struct walk *walk, node_id root)
{
	size_t depth = 0;

	for (walk->stack[depth++] = root; depth;) {
		const node_id node = walk->stack[--depth];
		const struct group calls = groups_get(&walk->graph->calls, node);

		if (walk->seen[node] || symbol_is_cold_part(graph_name(walk->graph, node)))
			continue;
		walk->seen[node] = true;
		walk->placed[walk->count++] = node;
		for (size_t i = calls.count; i-- > 0;)
			walk->stack[depth++] = walk->graph->edges[calls.members[i]].callee;
	}
}

/* With no run to go by: depth first from main, then from whatever nothing calls. */
static size_t lay_out_static(const struct graph *graph, node_id *placed)
{
	struct walk walk = {
		.graph = graph,
		.stack = xcalloc(graph->edge_count + 1, sizeof *walk.stack),
		.seen = xcalloc(graph->node_count, sizeof *walk.seen),
	};
	const node_id entry = graph_find(graph, "main");

	walk.placed = placed;
	if (entry != NONE)
		walk_from(&walk, entry);
	for (node_id node = 0; node < graph->node_count; node++)
		if (!groups_get(&graph->callers, node).count)
			walk_from(&walk, node);
	for (node_id node = 0; node < graph->node_count; node++)
		walk_from(&walk, node);
	free(walk.stack);
	free(walk.seen);
	return walk.count;
}

size_t layout(const struct graph *graph, node_id *placed)
{
	return (graph_has_runs(graph) ? lay_out_runs : lay_out_static)(graph, placed);
}
