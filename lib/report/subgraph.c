#include "report/subgraph.h"

#include <stdlib.h>

#include "base/alloc.h"

/* A further arrow has at least this share of the count of its callee's main way in. */
#define LEAST_SIDE_SHARE 0.25

static void start(struct subgraph *subgraph, const struct hot_functions *heat)
{
	*subgraph = (struct subgraph){.heat = heat};
	subgraph->shown = xcalloc(heat->graph.node_count, sizeof *subgraph->shown);
}

static void add_arrow(struct subgraph *subgraph, struct arrow arrow)
{
	GROW(subgraph->arrows, subgraph->arrow_capacity, subgraph->arrow_count + 1);
	subgraph->arrows[subgraph->arrow_count++] = arrow;
	subgraph->shown[arrow.caller] = subgraph->shown[arrow.callee] = true;
}

static void add_edge(struct subgraph *subgraph, const struct edge *edge, bool leading)
{
	add_arrow(subgraph, (struct arrow){edge->caller, edge->callee, edge->count, 0, leading});
}

/* A function's place in a tree of each one's busiest caller. */
struct twig {
	const struct edge *way_in; /* NULL at a root */
	node_id set;		   /* for telling whether an edge would close a cycle */
	uint32_t forks;		   /* callees that lead to a hot function */
	bool on_path;
	/* If it can call its tree's root, in any number of steps: that root and the first step. */
	node_id root;
	const struct edge *way_back;
};

static node_id set_of(struct twig *twigs, node_id node)
{
	while (twigs[node].set != node)
		node = twigs[node].set = twigs[twigs[node].set].set;
	return node;
}

static bool can_join(const struct hot_functions *heat, struct twig *twigs, const struct edge *edge)
{
	return (heat->graph.nodes[edge->caller].facts.ran || !heat->ran) &&
	       set_of(twigs, edge->caller) != set_of(twigs, edge->callee);
}

static void join(struct twig *twigs, const struct edge *edge)
{
	twigs[edge->callee].way_in = edge;
	twigs[set_of(twigs, edge->callee)].set = set_of(twigs, edge->caller);
}

/* Breadth first, from every root up through its callers in its own tree. */
static void find_ways_back(const struct graph *graph, struct twig *twigs)
{
	node_id *queue = xcalloc(graph->node_count, sizeof *queue);
	size_t count = 0;

	for (node_id node = 0; node < graph->node_count; node++)
		if (!twigs[node].way_in)
			queue[count++] = twigs[node].root = node;
	for (size_t next = 0; next < count; next++) {
		const struct group callers = groups_get(&graph->callers, queue[next]);

		for (size_t i = 0; i < callers.count; i++) {
			const struct edge *edge = &graph->edges[callers.members[i]];
			struct twig *caller = &twigs[edge->caller];

			if (caller->root != NONE || !edge->count ||
			    set_of(twigs, edge->caller) != set_of(twigs, edge->callee))
				continue;
			caller->root = twigs[edge->callee].root;
			caller->way_back = edge;
			queue[count++] = edge->caller;
		}
	}
	free(queue);
}

/* Recursion leaves a tree rooted inside a cycle. This turns it to hang from the way in. */
static void join_cycles(const struct hot_functions *heat, struct twig *twigs,
			const uint32_t *ranked)
{
	find_ways_back(&heat->graph, twigs);
	for (size_t i = 0; i < heat->graph.edge_count; i++) {
		const struct edge *edge = &heat->graph.edges[ranked[i]];
		const node_id root = twigs[edge->callee].root;

		if (root == NONE || twigs[root].way_in || !can_join(heat, twigs, edge))
			continue;
		join(twigs, edge);
		while ((edge = twigs[edge->callee].way_back))
			twigs[edge->callee].way_in = edge;
	}
}

/* Static edges come last, and so join only functions that were not seen being called. */
static struct twig *grow_trees(const struct hot_functions *heat, const uint32_t *ranked)
{
	const struct graph *graph = &heat->graph;
	struct twig *twigs = xcalloc(graph->node_count, sizeof *twigs);

	for (node_id node = 0; node < graph->node_count; node++)
		twigs[node] = (struct twig){.set = node, .root = NONE};
	for (size_t i = 0; i < graph->edge_count; i++) {
		const struct edge *edge = &graph->edges[ranked[i]];

		if (!twigs[edge->callee].way_in && can_join(heat, twigs, edge))
			join(twigs, edge);
	}
	join_cycles(heat, twigs, ranked);
	return twigs;
}

static void mark_path(struct subgraph *subgraph, struct twig *twigs, node_id node)
{
	subgraph->shown[node] = true;
	while (!twigs[node].on_path) {
		twigs[node].on_path = true;
		if (!twigs[node].way_in) {
			subgraph->shown[node] = true;
			return;
		}
		node = twigs[node].way_in->caller;
		subgraph->shown[node] |= ++twigs[node].forks > 1;
	}
}

static void add_path(struct subgraph *subgraph, const struct twig *twigs, node_id node)
{
	const struct edge *edge = twigs[node].way_in;
	struct arrow arrow = {edge->caller, node, edge->count, 0, true};

	for (; !subgraph->shown[arrow.caller]; arrow.skipped++) {
		edge = twigs[arrow.caller].way_in;
		arrow.caller = edge->caller;
		if (!edge->count)
			arrow.count = 0;
	}
	add_arrow(subgraph, arrow);
}

static void add_side_edges(struct subgraph *subgraph, const struct twig *twigs,
			   const uint32_t *ranked, size_t most)
{
	const struct graph *graph = &subgraph->heat->graph;

	for (size_t i = 0; i < graph->edge_count && most; i++) {
		const struct edge *edge = &graph->edges[ranked[i]];
		const struct edge *way_in = twigs[edge->callee].way_in;

		if (!subgraph->shown[edge->caller] || !subgraph->shown[edge->callee] ||
		    !edge->count || edge == way_in ||
		    (way_in && (double)edge->count < LEAST_SIDE_SHARE * (double)way_in->count))
			continue;
		add_edge(subgraph, edge, false);
		most--;
	}
}

void subgraph_hottest(struct subgraph *subgraph, const struct hot_functions *heat, size_t most)
{
	const struct graph *graph = &heat->graph;
	uint32_t *ranked = hot_functions_rank_edges(
		heat, (struct group){graph->calls.members, graph->edge_count});
	struct twig *twigs = grow_trees(heat, ranked);

	start(subgraph, heat);
	for (size_t i = 0; i < graph->node_count && i < most; i++)
		if (graph->nodes[heat->hottest[i]].facts.ran || !heat->ran)
			mark_path(subgraph, twigs, heat->hottest[i]);
	for (node_id node = 0; node < graph->node_count; node++)
		if (subgraph->shown[node] && twigs[node].way_in)
			add_path(subgraph, twigs, node);
	add_side_edges(subgraph, twigs, ranked, (most + 3) / 4);
	free(twigs);
	free(ranked);
}

static void add_busiest(struct subgraph *subgraph, struct group edges, size_t most, bool recursion)
{
	uint32_t *ranked = hot_functions_rank_edges(subgraph->heat, edges);

	for (size_t i = 0; i < edges.count && i < most; i++) {
		const struct edge *edge = &subgraph->heat->graph.edges[ranked[i]];

		if (recursion || edge->caller != edge->callee)
			add_edge(subgraph, edge, true);
	}
	free(ranked);
}

void subgraph_around(struct subgraph *subgraph, const struct hot_functions *heat, node_id function,
		     size_t most)
{
	start(subgraph, heat);
	subgraph->shown[function] = true;
	add_busiest(subgraph, groups_get(&heat->graph.callers, function), most, false);
	add_busiest(subgraph, groups_get(&heat->graph.calls, function), most, true);
}

void subgraph_everything(struct subgraph *subgraph, const struct hot_functions *heat)
{
	start(subgraph, heat);
	for (node_id node = 0; node < heat->graph.node_count; node++)
		subgraph->shown[node] = true;
	for (size_t i = 0; i < heat->graph.edge_count; i++)
		add_edge(subgraph, &heat->graph.edges[i], true);
}

void subgraph_release(struct subgraph *subgraph)
{
	free(subgraph->shown);
	free(subgraph->arrows);
}
