#include "order/hosts.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "profile/symbol.h"

/* Among callers that call equally often, the last to be entered before the callee is preferred. */
static bool is_better_call(const struct graph *graph, const struct edge *call,
			   const struct edge *other)
{
	const uint32_t entered = graph->nodes[call->callee].facts.first;
	const uint32_t a = graph->nodes[call->caller].facts.first;
	const uint32_t b = graph->nodes[other->caller].facts.first;

	if (call->count != other->count)
		return call->count > other->count;
	return a <= entered && (b > entered || a > b);
}

/* A cold part is jumped to, not called, by the function that it is named after. */
static node_id main_caller(const struct graph *graph, node_id node)
{
	const struct group callers = groups_get(&graph->callers, node);
	const char *name = graph_name(graph, node);
	const struct edge *best = NULL;

	if (symbol_is_cold_part(name))
		return by_name_get(
			&graph->by_name,
			names_find(graph->names, name, (size_t)(strstr(name, ".cold") - name)));
	for (size_t i = 0; i < callers.count; i++) {
		const struct edge *call = &graph->edges[callers.members[i]];

		if (call->count && call->caller != node &&
		    (!best || is_better_call(graph, call, best)))
			best = call;
	}
	return best ? best->caller : NONE;
}

node_id *hosts_find(const struct graph *graph, const uint32_t *functions)
{
	node_id *hosts = xcalloc(graph->node_count, sizeof *hosts);
	node_id *chain = xcalloc(graph->node_count, sizeof *chain);
	bool *seen = xcalloc(graph->node_count, sizeof *seen);

	for (node_id node = 0; node < graph->node_count; node++) {
		seen[node] = functions[node] != NONE;
		hosts[node] = seen[node] ? node : NONE;
	}
	for (node_id node = 0; node < graph->node_count; node++) {
		node_id top = node;
		size_t length = 0;

		for (; top != NONE && !seen[top]; top = main_caller(graph, top)) {
			seen[top] = true;
			chain[length++] = top;
		}
		while (length && top != NONE)
			hosts[chain[--length]] = hosts[top];
	}
	free(seen);
	free(chain);
	return hosts;
}
