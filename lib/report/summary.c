#include "report/summary.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/number.h"

static struct value size_of(uint64_t bytes)
{
	return bytes ? AS_BYTES(bytes) : UNKNOWN;
}

static struct value fixed_share(uint32_t millionths)
{
	return millionths == NONE ? UNKNOWN : AS_SHARE(millionths, SHARE_ONE);
}

static void report_totals(struct table *table, const struct hot_functions *hot)
{
	const struct graph *graph = &hot->graph;
	uint64_t cost = 0, bytes = 0;
	size_t seen = 0, unseen = 0, busy = 0;
	double so_far = 0;

	for (size_t i = 0; i < graph->node_count; i++) {
		const struct node *node = &graph->nodes[hot->hottest[i]];

		cost = count_add(cost, node->cost);
		bytes = count_add(bytes, node->facts.ran ? node->facts.size : 0);
		busy += so_far < 0.9 * hot->cost;
		so_far += (double)node->cost;
	}
	for (size_t i = 0; i < graph->edge_count; i++) {
		seen += graph_measured_count(graph, &graph->edges[i]) > 0;
		unseen += !graph->edges[i].count;
	}
	table_begin_facts(table, "totals", "Totals");
	table_add_fact(table, "ran", "functions that ran",
		       AS_PART(hot->ran, graph->node_count - hot->inlined));
	if (hot->inlined)
		table_add_fact(table, "inlined", "others that ran inlined", AS_COUNT(hot->inlined));
	table_add_fact(table, "bytes", "their code", size_of(bytes));
	table_add_fact(table, "cost", "their cost", AS_COUNT(cost));
	table_add_fact(table, "hot_functions", "functions with 90% of it",
		       busy ? AS_COUNT(busy) : UNKNOWN);
	table_add_fact(table, "edges", "call edges seen", AS_COUNT(seen));
	table_add_fact(table, "static_edges", "static edges", AS_COUNT(unseen));
}

static void report_breadth(struct table *table, const struct hot_functions *hot)
{
	static const struct {
		const char *words;
		uint32_t least;
	} bands[] = {
		{"every run", SHARE_ONE},
		{"half or more", SHARE_ONE / 2},
		{"a tenth or more", SHARE_ONE / 10},
		{"fewer", 1},
		{"no run", 0},
	};
	const struct graph *graph = &hot->graph;

	table_begin_rows(table, "breadth", "Code, by the runs that need it");
	for (size_t band = 0; band < COUNT_OF(bands); band++) {
		uint64_t functions = 0, bytes = 0;
		double cost = 0;

		for (size_t i = 0; i < graph->node_count; i++) {
			const struct node *node = &graph->nodes[i];

			if (node->facts.inlined || node->facts.ran < bands[band].least ||
			    (band && node->facts.ran >= bands[band - 1].least))
				continue;
			functions++;
			bytes = count_add(bytes, node->facts.size);
			cost += (double)node->cost;
		}
		if (!functions)
			continue;
		table_begin_row(table);
		table_add_fact(table, "runs", "needed by", AS_TEXT(bands[band].words));
		table_add_fact(table, "functions", "functions", AS_COUNT(functions));
		table_add_fact(table, "bytes", "code", size_of(bytes));
		table_add_fact(table, "cost_share", "cost", AS_SHARE(cost, hot->cost));
	}
}

static void report_hottest(struct table *table, const struct hot_functions *hot)
{
	double so_far = 0;

	table_begin_rows(table, "hottest", "Hottest functions");
	for (size_t i = 0; i < hot->graph.node_count && i < table->row_limit; i++) {
		const struct node *node = &hot->graph.nodes[hot->hottest[i]];

		if ((!node->facts.ran || node->facts.inlined) && !node->cost)
			break;
		so_far += (double)node->cost;
		table_begin_row(table);
		table_add_fact(table, "cost_share", "cost", AS_SHARE(node->cost, hot->cost));
		table_add_fact(table, "cumulative_share", "sum", AS_SHARE(so_far, hot->cost));
		table_add_fact(table, "ran", "runs", fixed_share(node->facts.ran));
		table_add_fact(table, "bytes", "size", size_of(node->facts.size));
		table_add_fact(table, "function", "function",
			       AS_FUNCTION(graph_name(&hot->graph, hot->hottest[i])));
	}
}

void summary_add_profile(struct table *table, const struct hot_functions *hot)
{
	const struct meta *meta = &hot->profile->meta;

	table_begin_facts(table, "metadata", "Metadata");
	for (size_t i = 0; i < meta->count; i++)
		table_add_fact(table, meta->entries[i].key, meta->entries[i].key,
			       AS_JSON(meta->entries[i].json));
	report_totals(table, hot);
	report_breadth(table, hot);
	report_hottest(table, hot);
}

/* A row for the other end of each edge. */
static void report_neighbours(struct table *table, const struct hot_functions *hot,
			      node_id function, struct group edges)
{
	const struct graph *graph = &hot->graph;
	uint32_t *ranked = hot_functions_rank_edges(hot, edges);
	double total = 0;

	for (size_t i = 0; i < edges.count; i++)
		total += (double)graph->edges[ranked[i]].count;
	for (size_t i = 0; i < edges.count && i < table->row_limit; i++) {
		const struct edge *edge = &graph->edges[ranked[i]];
		const node_id other = edge->caller == function ? edge->callee : edge->caller;

		table_begin_row(table);
		table_add_fact(table, "count", "count", AS_COUNT(edge->count));
		table_add_fact(table, "share", "share",
			       edge->count ? AS_SHARE(edge->count, total) : UNKNOWN);
		table_add_fact(table, "ran", "runs", fixed_share(graph->nodes[other].facts.ran));
		table_add_fact(table, "function", "function",
			       AS_FUNCTION(graph_name(graph, other)));
	}
	free(ranked);
}

void summary_add_function(struct table *table, const struct hot_functions *hot, node_id function)
{
	const struct graph *graph = &hot->graph;
	const struct node *node = &graph->nodes[function];
	const struct group callers = groups_get(&graph->callers, function);
	const struct group callees = groups_get(&graph->calls, function);

	table_begin_facts(table, "function", "Function");
	table_add_fact(table, "function", "name", AS_FUNCTION(graph_name(graph, function)));
	table_add_fact(table, "symbol", "symbol", AS_TEXT(graph_name(graph, function)));
	table_add_fact(table, "bytes", "size", size_of(node->facts.size));
	if (node->facts.inlined)
		table_add_fact(table, "inlined", "ran only inlined", AS_FLAG(true));
	table_add_fact(table, "cost", "cost", AS_COUNT(node->cost));
	table_add_fact(table, "cost_share", "share of all cost", AS_SHARE(node->cost, hot->cost));
	table_add_fact(table, "entries", "entries",
		       node->facts.inlined ? UNKNOWN : AS_COUNT(node->head));
	table_add_fact(table, "ran", "runs that need it", fixed_share(node->facts.ran));
	table_add_fact(table, "first", "place in first-call order", fixed_share(node->facts.first));
	table_add_fact(table, "callers", "callers", AS_COUNT(callers.count));
	table_add_fact(table, "callees", "callees", AS_COUNT(callees.count));
	table_begin_rows(table, "callers", "Callers");
	report_neighbours(table, hot, function, callers);
	table_begin_rows(table, "callees", "Callees");
	report_neighbours(table, hot, function, callees);
}
