/*
 * Memory and start-up depend on how few pages hold what a run needs, and speed on how close the
 * hot functions are to their callers. So functions go in bands, by the share of runs that need
 * them. Each band has its hot functions and then the rest, both in the order of the call tree.
 */
#include "order/layout.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "order/cluster.h"
#include "order/depth-first.h"
#include "order/hot.h"
#include "order/sort-by-key.h"

enum {
	BANDS = 16,
	/* Finer differences in among come from slight votes, which must not part neighbours. */
	AMONG_BITS = 8
};

/*
 * A run that needs only part of a band touches fewer pages when the many small groups of functions
 * are not spread out by the few large ones.
 */
enum {
	SMALL_GROUP_BYTES = 512,
	LARGE_GROUP_BYTES = 4096
};

/* The parts of a band. */
enum part {
	PART_CLUSTERED, /* without first calls there is only the call graph to go by */
	PART_HOT,
	PART_REST,
};

/* The sort key of a function, most significant member first. */
struct sort_key {
	bool inlined; /* the build being linked may not need it, or even have it */
	uint32_t band;
	enum part part;
	uint32_t among; /* equal for functions that the same runs need; short runs first */
	uint32_t group_class;
	size_t in_tree;
	node_id node;
};

struct tree {
	node_id *by_first; /* the nodes that ran; a parent comes before its children */
	size_t count;
	node_id *parents; /* by node */
};

static uint32_t band_of(const struct facts *facts)
{
	return BANDS - (facts->ran * BANDS + SHARE_ONE / 2) / SHARE_ONE;
}

static uint32_t coarse_among(const struct facts *facts, uint32_t run_size)
{
	const uint32_t among = facts->among ? facts->among : run_size;
	unsigned shift = 0;

	while (among >> shift >> AMONG_BITS)
		shift++;
	return among >> shift << shift;
}

static double earliest_first(const void *nodes, node_id node)
{
	return ((const struct node *)nodes)[node].facts.first;
}

/*
 * Of the callers that were first entered before the node, the latest: it is the likeliest to have
 * made the first call. Ranks count from 1, and are 0 for nodes that do not come earlier.
 */
static node_id first_caller(const struct graph *graph, const uint32_t *ranks, node_id node)
{
	const struct group callers = groups_get(&graph->callers, node);
	node_id found = NONE;

	for (size_t i = 0; i < callers.count; i++) {
		const struct edge *edge = &graph->edges[callers.members[i]];

		if (edge->count && ranks[edge->caller] > (found == NONE ? 0 : ranks[found]))
			found = edge->caller;
	}
	return found;
}

/* Depth first through the tree of first calls: a run that skips a function skips its subtree. */
static void number_depth_first(const struct tree *tree, size_t node_count, struct sort_key *keys)
{
	/* First each subtree's size; once its root is numbered, the number of its next child. */
	size_t *slots = xcalloc(node_count, sizeof *slots), next_root = 0;

	for (size_t i = tree->count; i-- > 0;) {
		const node_id node = tree->by_first[i];

		slots[node]++;
		if (tree->parents[node] != NONE)
			slots[tree->parents[node]] += slots[node];
	}
	for (size_t i = 0; i < tree->count; i++) {
		const node_id node = tree->by_first[i];
		size_t *next =
			tree->parents[node] == NONE ? &next_root : &slots[tree->parents[node]];

		keys[i].in_tree = *next;
		*next += slots[node];
		slots[node] = keys[i].in_tree + 1;
	}
	free(slots);
}

/*
 * Sorts groups into small, medium and large. A group is a part of the call tree that the same runs
 * need, so a future run will probably need all of it or none.
 */
static void classify_groups(const struct tree *tree, const struct graph *graph, uint32_t run_size,
			    struct sort_key *keys)
{
	node_id *roots = xcalloc(graph->node_count, sizeof *roots);
	double *bytes = xcalloc(graph->node_count, sizeof *bytes);

	for (size_t i = 0; i < tree->count; i++) {
		const node_id node = tree->by_first[i], parent = tree->parents[node];
		const bool joins =
			parent != NONE && band_of(&graph->nodes[parent].facts) == keys[i].band &&
			coarse_among(&graph->nodes[parent].facts, run_size) == keys[i].among;

		roots[node] = joins ? roots[parent] : node;
		bytes[roots[node]] += (double)graph->nodes[node].facts.size;
	}
	for (size_t i = 0; i < tree->count; i++) {
		const double size = bytes[roots[tree->by_first[i]]];

		keys[i].group_class =
			size > (double)LARGE_GROUP_BYTES ? 2 : size > (double)SMALL_GROUP_BYTES;
	}
	free(bytes);
	free(roots);
}

/* Returns a sort key for each node of the tree, in the order of by_first. */
static struct sort_key *make_sort_keys(struct tree *tree, const struct graph *graph)
{
	bool *hot = hot_functions(graph);
	const uint32_t run_size = graph_run_size(graph);
	struct sort_key *keys = xcalloc(tree->count, sizeof *keys);
	uint32_t *ranks = xcalloc(graph->node_count, sizeof *ranks);

	sort_by_key(tree->by_first, tree->count, earliest_first, graph->nodes);
	for (size_t i = 0; i < tree->count; i++) {
		const node_id id = tree->by_first[i];
		const struct node *node = &graph->nodes[id];

		tree->parents[id] = first_caller(graph, ranks, id);
		ranks[id] = (uint32_t)i + 1;
		keys[i] = (struct sort_key){
			.inlined = node->facts.inlined,
			.band = band_of(&node->facts),
			.part = node->facts.first == NONE ? PART_CLUSTERED
				: hot[id]		  ? PART_HOT
							  : PART_REST,
			.among = coarse_among(&node->facts, run_size),
			.node = id,
		};
	}
	free(ranks);
	free(hot);
	number_depth_first(tree, graph->node_count, keys);
	classify_groups(tree, graph, run_size, keys);
	return keys;
}

static int compare_sort_keys(const void *first, const void *second)
{
	const struct sort_key *a = first, *b = second;

	if (a->inlined != b->inlined)
		return COMPARE(a->inlined, b->inlined);
	if (a->band != b->band)
		return COMPARE(a->band, b->band);
	if (a->part != b->part)
		return COMPARE(a->part, b->part);
	if (a->part == PART_HOT)
		return COMPARE(a->in_tree, b->in_tree);
	if (a->among != b->among)
		return COMPARE(a->among, b->among);
	if (a->group_class != b->group_class)
		return COMPARE(a->group_class, b->group_class);
	return COMPARE(a->in_tree, b->in_tree);
}

static void cluster_bands(const struct graph *graph, const struct sort_key *keys, node_id *placed,
			  size_t count)
{
	double *heat = cluster_heat(graph);

	for (size_t start = 0, end = 0; start < count; start = end) {
		size_t clustered = 0;

		for (; end < count && keys[end].band == keys[start].band &&
		       keys[end].inlined == keys[start].inlined;
		     end++)
			clustered += keys[end].part == PART_CLUSTERED;
		cluster_functions(graph, heat, placed + start, clustered);
	}
	free(heat);
}

static node_id *lay_out_runs(const struct graph *graph, size_t *count)
{
	struct tree tree = {.by_first = xcalloc(graph->node_count, sizeof *tree.by_first),
			    .parents = xcalloc(graph->node_count, sizeof *tree.parents)};

	for (node_id node = 0; node < graph->node_count; node++)
		if (graph->nodes[node].facts.ran)
			tree.by_first[tree.count++] = node;

	struct sort_key *keys = make_sort_keys(&tree, graph);
	node_id *placed = tree.by_first;

	sort_array(keys, tree.count, sizeof *keys, compare_sort_keys);
	for (size_t i = 0; i < tree.count; i++)
		placed[i] = keys[i].node;
	cluster_bands(graph, keys, placed, tree.count);
	free(keys);
	free(tree.parents);
	*count = tree.count;
	return placed;
}

/* With no run to go by: depth first from main, then from whatever nothing calls. */
static node_id *lay_out_static(const struct graph *graph, size_t *count)
{
	const node_id entry = graph_find(graph, "main");
	struct depth_first walk;

	depth_first_init(&walk, graph);
	if (entry != NONE)
		depth_first_visit(&walk, entry);
	for (node_id node = 0; node < graph->node_count; node++)
		if (!groups_get(&graph->callers, node).count)
			depth_first_visit(&walk, node);
	for (node_id node = 0; node < graph->node_count; node++)
		depth_first_visit(&walk, node);
	return depth_first_detach(&walk, count);
}

node_id *layout_functions(const struct graph *graph, size_t *count)
{
	return (graph_has_runs(graph) ? lay_out_runs : lay_out_static)(graph, count);
}
