#include "report/subgraph.h"

#include <stdlib.h>

#include "base/alloc.h"

/* A secondary edge is drawn if it has this share of the count of its callee's tree edge. */
#define LEAST_SECONDARY_SHARE 0.25

static void start(struct subgraph *subgraph, const struct hot_functions *hot)
{
	*subgraph = (struct subgraph){.hot = hot};
	subgraph->shown = xcalloc(hot->graph.node_count, sizeof *subgraph->shown);
}

static void add_arrow(struct subgraph *subgraph, struct arrow arrow)
{
	GROW(subgraph->arrows, subgraph->arrow_capacity, subgraph->arrow_count + 1);
	subgraph->arrows[subgraph->arrow_count++] = arrow;
	subgraph->shown[arrow.caller] = subgraph->shown[arrow.callee] = true;
}

static void add_edge(struct subgraph *subgraph, const struct edge *edge, bool primary)
{
	add_arrow(subgraph, (struct arrow){edge->caller, edge->callee, edge->count, 0, primary});
}

/* A function in the spanning forest in which each one's parent is its busiest caller. */
struct tree_node {
	const struct edge *parent_edge; /* NULL at a root */
	node_id set;	/* union-find, to tell whether an edge would close a cycle */
	uint32_t forks; /* callees that lead to a hot function */
	bool on_path;
	/* If it can call its tree's root, in any number of steps: that root and the first step. */
	node_id root;
	const struct edge *edge_to_root;
};

static node_id set_of(struct tree_node *forest, node_id node)
{
	while (forest[node].set != node)
		node = forest[node].set = forest[forest[node].set].set;
	return node;
}

static bool can_join(const struct hot_functions *hot, struct tree_node *forest,
		     const struct edge *edge)
{
	return (hot->graph.nodes[edge->caller].facts.ran || !hot->ran) &&
	       set_of(forest, edge->caller) != set_of(forest, edge->callee);
}

static void join(struct tree_node *forest, const struct edge *edge)
{
	forest[edge->callee].parent_edge = edge;
	forest[set_of(forest, edge->callee)].set = set_of(forest, edge->caller);
}

/* Breadth first, from every root up through its callers in its own tree. */
static void find_edges_to_roots(const struct graph *graph, struct tree_node *forest)
{
	node_id *queue = xcalloc(graph->node_count, sizeof *queue);
	size_t count = 0;

	for (node_id node = 0; node < graph->node_count; node++)
		if (!forest[node].parent_edge)
			queue[count++] = forest[node].root = node;
	for (size_t next = 0; next < count; next++) {
		const struct group callers = groups_get(&graph->callers, queue[next]);

		for (size_t i = 0; i < callers.count; i++) {
			const struct edge *edge = &graph->edges[callers.members[i]];
			struct tree_node *caller = &forest[edge->caller];

			if (caller->root != NONE || !edge->count ||
			    set_of(forest, edge->caller) != set_of(forest, edge->callee))
				continue;
			caller->root = forest[edge->callee].root;
			caller->edge_to_root = edge;
			queue[count++] = edge->caller;
		}
	}
	free(queue);
}

/*
 * Recursion can leave a tree rooted inside a cycle. This roots it at the call that enters the
 * cycle.
 */
static void join_cycles(const struct hot_functions *hot, struct tree_node *forest,
			const uint32_t *ranked)
{
	find_edges_to_roots(&hot->graph, forest);
	for (size_t i = 0; i < hot->graph.edge_count; i++) {
		const struct edge *edge = &hot->graph.edges[ranked[i]];
		const node_id root = forest[edge->callee].root;

		if (root == NONE || forest[root].parent_edge || !can_join(hot, forest, edge))
			continue;
		join(forest, edge);
		while ((edge = forest[edge->callee].edge_to_root))
			forest[edge->callee].parent_edge = edge;
	}
}

/* Static edges come last, and so join only functions that were not seen being called. */
static struct tree_node *build_forest(const struct hot_functions *hot, const uint32_t *ranked)
{
	const struct graph *graph = &hot->graph;
	struct tree_node *forest = xcalloc(graph->node_count, sizeof *forest);

	for (node_id node = 0; node < graph->node_count; node++)
		forest[node] = (struct tree_node){.set = node, .root = NONE};
	for (size_t i = 0; i < graph->edge_count; i++) {
		const struct edge *edge = &graph->edges[ranked[i]];

		if (!forest[edge->callee].parent_edge && can_join(hot, forest, edge))
			join(forest, edge);
	}
	join_cycles(hot, forest, ranked);
	return forest;
}

static void mark_path(struct subgraph *subgraph, struct tree_node *forest, node_id node)
{
	subgraph->shown[node] = true;
	while (!forest[node].on_path) {
		forest[node].on_path = true;
		if (!forest[node].parent_edge) {
			subgraph->shown[node] = true;
			return;
		}
		node = forest[node].parent_edge->caller;
		subgraph->shown[node] |= ++forest[node].forks > 1;
	}
}

static void add_path(struct subgraph *subgraph, const struct tree_node *forest, node_id node)
{
	const struct edge *edge = forest[node].parent_edge;
	struct arrow arrow = {edge->caller, node, edge->count, 0, true};

	for (; !subgraph->shown[arrow.caller]; arrow.skipped++) {
		edge = forest[arrow.caller].parent_edge;
		arrow.caller = edge->caller;
		if (!edge->count)
			arrow.count = 0;
	}
	add_arrow(subgraph, arrow);
}

static void add_secondary_edges(struct subgraph *subgraph, const struct tree_node *forest,
				const uint32_t *ranked, size_t most)
{
	const struct graph *graph = &subgraph->hot->graph;

	for (size_t i = 0; i < graph->edge_count && most; i++) {
		const struct edge *edge = &graph->edges[ranked[i]];
		const struct edge *parent_edge = forest[edge->callee].parent_edge;

		if (!subgraph->shown[edge->caller] || !subgraph->shown[edge->callee] ||
		    !edge->count || edge == parent_edge ||
		    (parent_edge &&
		     (double)edge->count < LEAST_SECONDARY_SHARE * (double)parent_edge->count))
			continue;
		add_edge(subgraph, edge, false);
		most--;
	}
}

void subgraph_hottest(struct subgraph *subgraph, const struct hot_functions *hot, size_t most)
{
	const struct graph *graph = &hot->graph;
	uint32_t *ranked = hot_functions_rank_edges(
		hot, (struct group){graph->calls.members, graph->edge_count});
	struct tree_node *forest = build_forest(hot, ranked);

	start(subgraph, hot);
	for (size_t i = 0; i < graph->node_count && i < most; i++)
		if ((graph->nodes[hot->hottest[i]].facts.ran || !hot->ran) &&
		    !graph->nodes[hot->hottest[i]].facts.inlined)
			mark_path(subgraph, forest, hot->hottest[i]);
	for (node_id node = 0; node < graph->node_count; node++)
		if (subgraph->shown[node] && forest[node].parent_edge)
			add_path(subgraph, forest, node);
	add_secondary_edges(subgraph, forest, ranked, (most + 3) / 4);
	free(forest);
	free(ranked);
}

static void add_busiest(struct subgraph *subgraph, struct group edges, size_t most, bool recursion)
{
	uint32_t *ranked = hot_functions_rank_edges(subgraph->hot, edges);

	for (size_t i = 0; i < edges.count && i < most; i++) {
		const struct edge *edge = &subgraph->hot->graph.edges[ranked[i]];

		if (recursion || edge->caller != edge->callee)
			add_edge(subgraph, edge, true);
	}
	free(ranked);
}

void subgraph_around(struct subgraph *subgraph, const struct hot_functions *hot, node_id function,
		     size_t most)
{
	start(subgraph, hot);
	subgraph->shown[function] = true;
	add_busiest(subgraph, groups_get(&hot->graph.callers, function), most, false);
	add_busiest(subgraph, groups_get(&hot->graph.calls, function), most, true);
}

void subgraph_everything(struct subgraph *subgraph, const struct hot_functions *hot)
{
	start(subgraph, hot);
	for (node_id node = 0; node < hot->graph.node_count; node++)
		subgraph->shown[node] = true;
	for (size_t i = 0; i < hot->graph.edge_count; i++)
		add_edge(subgraph, &hot->graph.edges[i], true);
}

void subgraph_release(struct subgraph *subgraph)
{
	free(subgraph->shown);
	free(subgraph->arrows);
}
