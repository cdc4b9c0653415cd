/*
 * A profile as a call graph: no lines, no contexts, and inlined code credited to the function
 * around it. Every function named anywhere is a node.
 */
#ifndef PROFILE_GRAPH_H
#define PROFILE_GRAPH_H

#include "base/group-by.h"
#include "profile/profile.h"

typedef uint32_t node_id;

struct node {
	name_id name;
	bool listed; /* it has a header, and is not just a call target */
	uint64_t cost, head;
	struct facts facts; /* ran is never NONE */
};

struct edge {
	node_id caller, callee;
	uint64_t count; /* 0 for a static edge */
};

struct graph {
	struct names *names; /* borrowed from the profile */
	struct node *nodes;
	struct edge *edges; /* one for each pair */
	size_t node_count, node_capacity, edge_count, edge_capacity;
	struct by_name by_name;
	struct groups calls, callers; /* each node's edges; made by graph_sort */

	node_id *frame_nodes; /* the node of each of the profile's frames, until graph_sort */
	size_t frame_capacity;

	/* Kept between calls of graph_flatten. */
	struct by_name plain_names;
};

/* Replaces the contents of a zeroed or used graph. All its profiles share one name table. */
void graph_flatten(struct graph *graph, const struct profile *profile);
/*
 * Numbers the nodes by name and the edges by their ends, and fills in calls and callers. A tie
 * can then be broken by number, whatever the order of the input's lines.
 */
void graph_sort(struct graph *graph);
/* Initialises a graph by graph_flatten and graph_sort. */
void graph_init(struct graph *graph, const struct profile *profile);
void graph_release(struct graph *graph);

/* False for a static call graph, in which no function ran. */
bool graph_has_runs(const struct graph *graph);
/* Whether the profile saw through inlining, as far as can be told. */
bool graph_has_inlined(const struct graph *graph);
/* How many real functions a run enters on average. It stands in for a facts.among of 0. */
uint32_t graph_run_size(const struct graph *graph);
/* NONE if absent. */
node_id graph_find(const struct graph *graph, const char *name);

/* The count of an edge to an inlined function measures nothing, and has no share of a total. */
static inline uint64_t graph_measured_count(const struct graph *graph, const struct edge *edge)
{
	return edge->count && !graph->nodes[edge->callee].facts.inlined ? edge->count : 0;
}

static inline const char *graph_name(const struct graph *graph, node_id node)
{
	return names_text(graph->names, graph->nodes[node].name);
}

#endif
