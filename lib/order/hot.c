/*
 * Samples miss most of the small functions that run often, but those call the sampled ones or are
 * called by them. So costs are spread one call up and one call down before they are judged.
 */
#include "order/hot.h"

#include <stdlib.h>

#include "base/alloc.h"

/* The constants come from simulating instruction TLBs. A larger hot set parts too many callers. */
#define CALLERS_SHARE 0.3
enum {
	TIMES_MEAN_DENSITY = 20,
	ALIGNMENT_BYTES = 16,
};

/* A function's distinct callees, and the counts of the calls to it. */
struct degree {
	double callees, incoming;
};

static double call_count(const struct graph *graph, const struct edge *edge)
{
	return edge->caller == edge->callee ? 0 : (double)graph_measured_count(graph, edge);
}

static double *spread_costs(const struct graph *graph)
{
	const struct edge *const end = graph->edges + graph->edge_count;
	struct degree *degrees = xcalloc(graph->node_count, sizeof *degrees);
	double *from_callees = xcalloc(graph->node_count, sizeof *from_callees);
	double *heat = xcalloc(graph->node_count, sizeof *heat);

	for (const struct edge *edge = graph->edges; edge < end; edge++) {
		degrees[edge->caller].callees += call_count(graph, edge) > 0;
		degrees[edge->callee].incoming += call_count(graph, edge);
	}
	for (const struct edge *edge = graph->edges; edge < end; edge++)
		if (call_count(graph, edge) > 0)
			from_callees[edge->caller] +=
				CALLERS_SHARE * (double)graph->nodes[edge->callee].cost *
				call_count(graph, edge) / degrees[edge->callee].incoming;
	for (size_t i = 0; i < graph->node_count; i++)
		heat[i] = (double)graph->nodes[i].cost + from_callees[i];
	for (const struct edge *edge = graph->edges; edge < end; edge++)
		if (call_count(graph, edge) > 0)
			heat[edge->callee] += ((double)graph->nodes[edge->caller].cost +
					       from_callees[edge->caller]) /
					      degrees[edge->caller].callees;
	free(from_callees);
	free(degrees);
	return heat;
}

static double bytes_of(const struct node *node)
{
	return (double)node->facts.size + (double)ALIGNMENT_BYTES;
}

bool *hot_functions(const struct graph *graph)
{
	bool *hot = xcalloc(graph->node_count, sizeof *hot);
	double *heat = spread_costs(graph);
	double all_heat = 0, all_bytes = 0;

	for (size_t i = 0; i < graph->node_count; i++) {
		const struct facts *facts = &graph->nodes[i].facts;

		all_heat += heat[i];
		/* What only outliers ran has no first, and so cannot move the mean. */
		if (facts->first != NONE && facts->ran && !facts->inlined)
			all_bytes += bytes_of(&graph->nodes[i]);
	}
	for (size_t i = 0; i < graph->node_count; i++)
		hot[i] = heat[i] * all_bytes >
			 (double)TIMES_MEAN_DENSITY * all_heat * bytes_of(&graph->nodes[i]);
	free(heat);
	return hot;
}
