#include "report/hot-functions.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/text.h"
#include "binary/demangle.h"

enum {
	CANDIDATES_IN_A_MESSAGE = 5
};

static int compare_nodes(const void *first, const void *second, void *context)
{
	const struct graph *graph = context;
	const struct node *a = &graph->nodes[*(const node_id *)first];
	const struct node *b = &graph->nodes[*(const node_id *)second];

	if (a->cost != b->cost)
		return COMPARE(b->cost, a->cost);
	if (a->facts.inlined != b->facts.inlined)
		return COMPARE(a->facts.inlined, b->facts.inlined);
	if (a->head != b->head)
		return COMPARE(b->head, a->head);
	if (a->facts.ran != b->facts.ran)
		return COMPARE(b->facts.ran, a->facts.ran);
	return a->facts.size != b->facts.size ? COMPARE(b->facts.size, a->facts.size)
					      : COMPARE(a, b);
}

void hot_functions_init(struct hot_functions *hot, const struct profile *profile)
{
	struct graph *graph = &hot->graph;

	*hot = (struct hot_functions){.profile = profile};
	graph_init(graph, profile);
	hot->hottest = xcalloc(graph->node_count, sizeof *hot->hottest);
	for (node_id node = 0; node < graph->node_count; node++) {
		hot->hottest[node] = node;
		hot->cost += (double)graph->nodes[node].cost;
		hot->ran += graph->nodes[node].facts.ran && !graph->nodes[node].facts.inlined;
		hot->inlined += graph->nodes[node].facts.inlined;
	}
	for (size_t i = 0; i < graph->edge_count; i++)
		hot->calls += (double)graph_measured_count(graph, &graph->edges[i]);
	sort_array_with(hot->hottest, graph->node_count, sizeof *hot->hottest, compare_nodes,
			graph);
}

void hot_functions_release(struct hot_functions *hot)
{
	free(hot->hottest);
	graph_release(&hot->graph);
}

static int compare_edges(const void *first, const void *second, void *context)
{
	const struct edge *edges = context;
	const struct edge *a = &edges[*(const uint32_t *)first];
	const struct edge *b = &edges[*(const uint32_t *)second];

	return a->count != b->count ? COMPARE(b->count, a->count) : COMPARE(a, b);
}

uint32_t *hot_functions_rank_edges(const struct hot_functions *hot, struct group edges)
{
	uint32_t *ranked = xcalloc(edges.count, sizeof *ranked);

	for (size_t i = 0; i < edges.count; i++)
		ranked[i] = edges.members[i];
	sort_array_with(ranked, edges.count, sizeof *ranked, compare_edges, hot->graph.edges);
	return ranked;
}

enum similarity {
	UNLIKE,
	PART_OF_NAME,
	END_OF_NAME,
	WHOLE_NAME,
	WHOLE_SIGNATURE,
};

static enum similarity similarity_of(const char *symbol, const char *wanted)
{
	char *full = demangle(symbol, DEMANGLE_FULL), *name = demangle(symbol, DEMANGLE_NAME);
	enum similarity similarity = strstr(name, wanted) ? PART_OF_NAME : UNLIKE;

	if (equal(full, wanted))
		similarity = WHOLE_SIGNATURE;
	else if (equal(name, wanted))
		similarity = WHOLE_NAME;
	else if (ends_with(name, wanted) && name[strlen(name) - strlen(wanted) - 1] == ':')
		similarity = END_OF_NAME;
	free(name);
	free(full);
	return similarity;
}

node_id hot_functions_find(const struct hot_functions *hot, const char *wanted, struct error *error)
{
	const struct graph *graph = &hot->graph;
	node_id found = graph_find(graph, wanted);
	enum similarity best = PART_OF_NAME;
	struct buffer candidates = {0};
	size_t count = 0;

	if (found != NONE)
		return found;
	for (size_t i = 0; i < graph->node_count; i++) {
		const char *symbol = graph_name(graph, hot->hottest[i]);
		const enum similarity similarity = similarity_of(symbol, wanted);

		if (similarity < best)
			continue;
		if (similarity > best) {
			buffer_reset(&candidates);
			count = 0;
		}
		best = similarity;
		found = hot->hottest[i];
		if (count++ < CANDIDATES_IN_A_MESSAGE)
			buffer_printf(&candidates, " %s", symbol);
	}
	if (!count)
		error_set(error, STATUS_BAD_INPUT, "the profile has no function like '%s'", wanted);
	else if (count > 1)
		error_set(error, STATUS_BAD_INPUT,
			  "'%s' could be any of %zu functions; give a symbol, such as:%s", wanted,
			  count, candidates.text);
	buffer_release(&candidates);
	return count == 1 ? found : NONE;
}
