#include "link/coverage.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "order/lineage.h"
#include "profile/symbol.h"

static bool is_telling(const struct graph *graph, node_id node)
{
	const char *name = graph_name(graph, node);

	return graph->nodes[node].facts.ran && !symbol_is_start_code(name) &&
	       !equal(name, "main") && symbol_is_linkable(name) && !symbol_is_cold_part(name);
}

static void count_node(struct coverage *coverage, const struct graph *graph, node_id node,
		       bool found)
{
	if (is_telling(graph, node)) {
		coverage->total++;
		coverage->found += found;
	}
}

struct coverage coverage_by_name(const struct binary *result, const struct graph *graph)
{
	bool *present = xcalloc(graph->node_count, sizeof *present);
	struct coverage coverage = {0};

	for (size_t i = 0; i < result->symbol_count; i++) {
		const node_id node = graph_find(graph, result->symbols[i].name);

		if (node != NONE)
			present[node] = true;
	}
	for (node_id node = 0; node < graph->node_count; node++)
		count_node(&coverage, graph, node, present[node]);
	free(present);
	return coverage;
}

struct coverage coverage_by_descent(const struct binary *result, const struct graph *graph)
{
	struct coverage coverage = {0};
	struct lineage lineage;

	lineage_init(&lineage, graph, result);
	for (node_id node = 0; node < graph->node_count; node++)
		count_node(&coverage, graph, node, lineage.heirs[node] != NONE);
	lineage_release(&lineage);
	return coverage;
}
