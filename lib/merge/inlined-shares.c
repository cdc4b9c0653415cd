#include "merge/inlined-shares.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "profile/graph.h"

/* Each round reaches one level of inlining further. The limit bounds the time for any input. */
enum {
	MOST_ROUNDS = 32
};

/* A round reads only the last one's shares, so that the order of the edges cannot matter. */
static bool raise_callees(struct graph *graph, const uint32_t *limits, uint32_t *shares)
{
	bool raised = false;

	for (size_t i = 0; i < graph->node_count; i++)
		shares[i] = graph->nodes[i].facts.ran;
	for (const struct edge *at = graph->edges; at < graph->edges + graph->edge_count; at++) {
		const uint32_t limit = limits[at->callee];
		const uint32_t share = shares[at->caller] < limit ? shares[at->caller] : limit;

		if (at->count && share > graph->nodes[at->callee].facts.ran) {
			graph->nodes[at->callee].facts.ran = share;
			raised = true;
		}
	}
	return raised;
}

void inlined_shares_raise(struct profile *result,
			  uint32_t (*share_where_visible)(const void *context, name_id function),
			  const void *context)
{
	struct graph graph = {0};

	graph_flatten(&graph, result);

	uint32_t *limits = xcalloc(graph.node_count, sizeof *limits);
	uint32_t *shares = xcalloc(graph.node_count, sizeof *shares);

	for (size_t i = 0; i < graph.node_count; i++)
		limits[i] = share_where_visible(context, graph.nodes[i].name);
	for (size_t round = 0; round < MOST_ROUNDS && raise_callees(&graph, limits, shares);)
		round++;
	for (size_t i = 0; i < result->frame_count; i++) {
		struct facts *facts = &result->frames[i].facts;
		const uint32_t share = graph.nodes[graph.frame_nodes[i]].facts.ran;

		if (result->frames[i].parent != NONE || facts->ran == NONE || facts->ran == share)
			continue;
		/* It has an edge with a count, which implies a share of 1. */
		facts->ran = share == SHARE_ONE ? NONE : share;
		facts->among = share == SHARE_ONE ? 0 : facts->among;
	}
	free(limits);
	free(shares);
	graph_release(&graph);
}
