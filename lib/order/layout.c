/*
 * Memory and start-up depend on how few pages hold what a run needs, and speed on how close the
 * hot functions are to their callers. So functions go in bands, by the share of runs that need
 * them. Each band has its hot functions clustered, then the rest in the order of the call tree.
 */
#include "order/layout.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "order/cluster.h"
#include "order/walk.h"

enum {
	BANDS = 16
};

/*
 * A run that needs only part of a band touches fewer pages when the many small functions are not
 * spread out by the few large ones.
 */
enum {
	SMALL_BYTES = 512,
	LARGE_BYTES = 4096
};

enum shelf {
	SHELF_CLUSTERED,
	SHELF_SMALL,
	SHELF_MEDIUM,
	SHELF_LARGE,
	SHELVES
};

/* The densest functions that together have this share of the costs count as hot. */
#define HOT_SHARE 0.8

static int compare_firsts(const void *first, const void *second, void *context)
{
	const struct node *nodes = context;
	const node_id a = *(const node_id *)first, b = *(const node_id *)second;
	const int order = COMPARE(nodes[a].facts.first, nodes[b].facts.first);

	return order ? order : COMPARE(a, b);
}

/* The latest of the earlier callers, which is likeliest to be the one that first called it. */
static node_id first_caller(const struct graph *graph, node_id node)
{
	const struct group callers = groups_get(&graph->callers, node);
	node_id found = NONE;

	for (size_t i = 0; i < callers.count; i++) {
		const struct edge *edge = &graph->edges[callers.members[i]];

		if (edge->count && graph->nodes[edge->caller].facts.ran &&
		    compare_firsts(&edge->caller, &node, graph->nodes) < 0 &&
		    (found == NONE || compare_firsts(&edge->caller, &found, graph->nodes) > 0))
			found = edge->caller;
	}
	return found;
}

/* Depth first through the tree of first calls: a run that skips a function skips its subtree. */
static void follow_call_tree(const struct graph *graph, node_id *nodes, size_t count)
{
	node_id *by_first = xcalloc(count, sizeof *by_first);
	node_id *parents = xcalloc(count, sizeof *parents);
	/* First each subtree's size; once its root is placed, where its next child goes. */
	size_t *room = xcalloc(graph->node_count, sizeof *room), next_root = 0;

	sort_with(nodes, count, sizeof *nodes, compare_firsts, graph->nodes);
	for (size_t i = count; i-- > 0;) {
		by_first[i] = nodes[i];
		parents[i] = first_caller(graph, nodes[i]);
		room[nodes[i]]++;
		if (parents[i] != NONE)
			room[parents[i]] += room[nodes[i]];
	}
	for (size_t i = 0; i < count; i++) {
		size_t *next = parents[i] == NONE ? &next_root : &room[parents[i]];
		const size_t place = *next;

		*next += room[by_first[i]];
		room[by_first[i]] = place + 1;
		nodes[place] = by_first[i];
	}
	free(room);
	free(parents);
	free(by_first);
}

static double cost_density(const struct node *node)
{
	return (double)node->cost / (double)(node->facts.size ? node->facts.size : 1);
}

static int compare_densities(const void *a, const void *b, void *context)
{
	const struct node *nodes = context;
	const int order = COMPARE(cost_density(&nodes[*(const node_id *)b]),
				  cost_density(&nodes[*(const node_id *)a]));

	return order ? order : COMPARE(*(const node_id *)a, *(const node_id *)b);
}

static double least_hot_density(const struct graph *graph, node_id *nodes, size_t count)
{
	double total = 0, sum = 0;
	size_t hot = 0;

	sort_with(nodes, count, sizeof *nodes, compare_densities, graph->nodes);
	for (size_t i = 0; i < count; i++)
		total += (double)graph->nodes[nodes[i]].cost;
	while (hot + 1 < count &&
	       (sum += (double)graph->nodes[nodes[hot]].cost) < total * HOT_SHARE)
		hot++;
	return cost_density(&graph->nodes[nodes[hot]]);
}

struct shelving {
	const struct node *nodes;
	const node_id *ranked;
	double hot_density;
};

static size_t shelf_of(const void *context, size_t rank)
{
	const struct shelving *shelving = context;
	const struct node *node = &shelving->nodes[shelving->ranked[rank]];
	const size_t band = BANDS - (node->facts.ran * BANDS + SHARE_ONE / 2) / SHARE_ONE;

	/* Without first calls there is only the call graph to go by. */
	if (node->facts.first == NONE ||
	    (node->cost && cost_density(node) >= shelving->hot_density))
		return band * SHELVES + SHELF_CLUSTERED;
	return band * SHELVES + (node->facts.size <= SMALL_BYTES   ? SHELF_SMALL
				 : node->facts.size <= LARGE_BYTES ? SHELF_MEDIUM
								   : SHELF_LARGE);
}

static node_id *lay_out_runs(const struct graph *graph, size_t *count)
{
	node_id *ranked = xcalloc(graph->node_count, sizeof *ranked);
	double *heat = cluster_heat(graph);
	struct groups shelves;

	*count = 0;
	for (node_id node = 0; node < graph->node_count; node++)
		if (graph->nodes[node].facts.ran)
			ranked[(*count)++] = node;

	const struct shelving shelving = {graph->nodes, ranked,
					  least_hot_density(graph, ranked, *count)};
	node_id *placed = xcalloc(*count, sizeof *placed), *next = placed;

	follow_call_tree(graph, ranked, *count);
	groups_init(&shelves, (BANDS + 1) * SHELVES, *count, shelf_of, &shelving);
	for (size_t i = 0; i < (BANDS + 1) * SHELVES; i++) {
		const struct group shelf = groups_get(&shelves, i);

		for (size_t j = 0; j < shelf.count; j++)
			next[j] = ranked[shelf.members[j]];
		if (i % SHELVES == SHELF_CLUSTERED)
			cluster(graph, heat, next, shelf.count);
		next += shelf.count;
	}
	groups_release(&shelves);
	free(heat);
	free(ranked);
	return placed;
}

/* With no run to go by: depth first from main, then from whatever nothing calls. */
static node_id *lay_out_static(const struct graph *graph, size_t *count)
{
	const node_id entry = graph_find(graph, "main");
	struct walk walk;

	walk_init(&walk, graph);
	if (entry != NONE)
		walk_from(&walk, entry);
	for (node_id node = 0; node < graph->node_count; node++)
		if (!groups_get(&graph->callers, node).count)
			walk_from(&walk, node);
	for (node_id node = 0; node < graph->node_count; node++)
		walk_from(&walk, node);
	return walk_detach(&walk, count);
}

node_id *layout(const struct graph *graph, size_t *count)
{
	return (graph_has_runs(graph) ? lay_out_runs : lay_out_static)(graph, count);
}
