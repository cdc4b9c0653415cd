#include "link/coverage.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "order/renames.h"
#include "profile/symbol.h"

enum {
	STALE_BELOW_PERCENT = 10
};

static bool is_distinctive(const struct graph *graph, node_id node)
{
	const char *name = graph_name(graph, node);

	return graph->nodes[node].facts.ran && !symbol_is_start_code(name) &&
	       !equal(name, "main") && symbol_is_linkable(name) && !symbol_is_cold_part(name);
}

static void count_node(struct coverage *coverage, const struct graph *graph, node_id node,
		       bool found)
{
	if (is_distinctive(graph, node) && (found || !graph->nodes[node].facts.inlined)) {
		coverage->total++;
		coverage->found += found;
	}
}

struct coverage coverage_count(const struct presence *presence, const struct graph *graph)
{
	struct coverage coverage = {0};

	for (node_id node = 0; node < graph->node_count; node++) {
		const struct facts *facts = &graph->nodes[node].facts;

		count_node(&coverage, graph, node, presence[node].found);
		coverage.unchanged += presence[node].found && is_distinctive(graph, node) &&
				      !facts->inlined &&
				      (!facts->size || facts->size == presence[node].size);
	}
	return coverage;
}

struct coverage coverage_by_name(const struct binary *result, const struct graph *graph)
{
	struct presence *presence = xcalloc(graph->node_count, sizeof *presence);

	for (size_t i = 0; i < result->symbol_count; i++) {
		/* The names lie in another order than the symbols. */
		if (i + PREFETCH_DISTANCE < result->symbol_count)
			__builtin_prefetch(result->symbols[i + PREFETCH_DISTANCE].name);

		const node_id node = graph_find(graph, result->symbols[i].name);

		if (node == NONE)
			continue;
		presence[node].found = true;
		presence[node].size += result->symbols[i].size;
	}

	const struct coverage coverage = coverage_count(presence, graph);

	free(presence);
	return coverage;
}

/* The functions that the result has under any name, which is slower to find out. */
static struct coverage coverage_by_matching(const struct binary *result, const struct graph *graph)
{
	struct coverage coverage = {0};
	struct renames renames;

	renames_init(&renames, graph, result);
	for (node_id node = 0; node < graph->node_count; node++)
		count_node(&coverage, graph, node, renames.new_functions[node] != NONE);
	renames_release(&renames);
	return coverage;
}

bool coverage_is_unchanged(struct coverage coverage, unsigned percent)
{
	return (uint64_t)coverage.unchanged * 100 >= (uint64_t)coverage.total * percent;
}

static bool coverage_reaches(struct coverage coverage, unsigned percent)
{
	return (uint64_t)coverage.found * 100 >= (uint64_t)coverage.total * percent;
}

bool coverage_check_fit(struct coverage by_name, const struct binary *result,
			const struct graph *graph, const char *profile, struct error *error)
{
	if (coverage_reaches(by_name, STALE_BELOW_PERCENT))
		return true;

	const struct coverage matched = coverage_by_matching(result, graph);

	return coverage_reaches(matched, STALE_BELOW_PERCENT) ||
	       fail(error, "the profile %s is stale: this binary has %zu of its %zu functions",
		    profile, matched.found, matched.total);
}
