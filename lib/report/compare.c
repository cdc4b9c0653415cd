#include "report/compare.h"

#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"

enum side {
	THIS,
	OTHER,
	SIDES
};

/* A function's or an edge's share in each profile. */
struct pair {
	const char *name, *callee; /* the callee is "" for a function */
	double share[SIDES];
};

struct pairs {
	struct pair *list;
	size_t count, capacity;
	struct map places; /* by the two names; the place plus 1 */
};

static void pairs_add(struct pairs *pairs, const struct graph *graph, node_id node, node_id callee,
		      enum side side, double share)
{
	uint64_t *place = map_at(&pairs->places, graph->nodes[node].name,
				 callee == NONE ? NONE : graph->nodes[callee].name);

	if (!*place) {
		GROW(pairs->list, pairs->capacity, pairs->count + 1);
		pairs->list[pairs->count] =
			(struct pair){.name = graph_name(graph, node),
				      .callee = callee == NONE ? "" : graph_name(graph, callee)};
		*place = ++pairs->count;
	}
	pairs->list[*place - 1].share[side] = share;
}

static void pairs_release(struct pairs *pairs)
{
	free(pairs->list);
	map_release(&pairs->places);
}

static double difference(const struct pair *pair)
{
	return fabs(pair->share[THIS] - pair->share[OTHER]);
}

static int compare_pairs(const void *first, const void *second)
{
	const struct pair *a = first, *b = second;
	int order = COMPARE(difference(b), difference(a));

	if (!order)
		order = strcmp(a->name, b->name);
	return order ? order : strcmp(a->callee, b->callee);
}

/* The share that both give to the same things: 1 for equal proportions, 0 for nothing shared. */
static struct value overlap(const struct pairs *pairs, bool comparable)
{
	double sum = 0;

	for (size_t i = 0; i < pairs->count; i++)
		sum += fmin(pairs->list[i].share[THIS], pairs->list[i].share[OTHER]);
	return as_share(sum, comparable);
}

static size_t count_in_both(const struct pairs *pairs)
{
	size_t count = 0;

	for (size_t i = 0; i < pairs->count; i++)
		count += pairs->list[i].share[THIS] > 0 && pairs->list[i].share[OTHER] > 0;
	return count;
}

static void report_differences(struct table *table, struct pairs *pairs)
{
	sort_array(pairs->list, pairs->count, sizeof *pairs->list, compare_pairs);
	for (size_t i = 0; i < pairs->count && i < table->row_limit; i++) {
		const struct pair *pair = &pairs->list[i];

		/* A smaller difference may come from the rounding in a merge. */
		if (difference(pair) < 1e-6)
			break;
		table_add_row(table, (struct value[]){
					     as_share(pair->share[THIS], 1),
					     as_share(pair->share[OTHER], 1),
					     AS_FUNCTION(pair->name),
					     AS_FUNCTION(pair->callee),
				     });
	}
}

static void report_metadata(struct table *table, const struct meta *this, const struct meta *other)
{
	static const struct heading columns[] = {
		{"key", "key"}, {"this", "this"}, {"other", "other"}, {0}};
	struct meta both = {0};

	meta_update(&both, this);
	meta_update(&both, other);
	table_begin_rows(table, "metadata", "Metadata that differs", columns);
	for (size_t i = 0; i < both.count; i++) {
		const char *key = both.entries[i].key;
		const char *a = meta_get(this, key), *b = meta_get(other, key);

		if (!a || !b || !equal(a, b))
			table_add_row(table,
				      (struct value[]){as_text(key), as_json(a), as_json(b)});
	}
	meta_release(&both);
}

static void report_only_in(struct table *table, struct heading title,
			   const struct hot_functions *hot, const struct hot_functions *other)
{
	static const struct heading columns[] = {
		{"cost_share", "cost"}, {"ran", "runs"}, {"function", "function"}, {0}};

	table_begin_rows(table, title.key, title.words, columns);
	for (size_t i = 0, rows = 0; i < hot->graph.node_count && rows < table->row_limit; i++) {
		const struct node *node = &hot->graph.nodes[hot->hottest[i]];
		const node_id there = by_name_get(&other->graph.by_name, node->name);

		if (!node->facts.ran || (there != NONE && other->graph.nodes[there].facts.ran))
			continue;
		table_add_row(table, (struct value[]){
					     as_share((double)node->cost, hot->cost),
					     as_share(node->facts.ran, SHARE_ONE),
					     AS_FUNCTION(graph_name(&hot->graph, hot->hottest[i])),
				     });
		rows++;
	}
}

struct comparison {
	struct pairs ran, costs, edges;
};

static void add_side(struct comparison *comparison, const struct hot_functions *hot, enum side side)
{
	const struct graph *graph = &hot->graph;

	for (node_id i = 0; i < graph->node_count; i++) {
		if (graph->nodes[i].facts.ran)
			pairs_add(&comparison->ran, graph, i, NONE, side, 1);
		if (graph->nodes[i].cost)
			pairs_add(&comparison->costs, graph, i, NONE, side,
				  (double)graph->nodes[i].cost / hot->cost);
	}
	for (size_t i = 0; i < graph->edge_count; i++) {
		const struct edge *edge = &graph->edges[i];

		if (edge->count)
			pairs_add(&comparison->edges, graph, edge->caller, edge->callee, side,
				  (double)edge->count / hot->calls);
	}
}

void compare_profiles(struct table *table, const struct hot_functions *this,
		      const struct hot_functions *other)
{
	static const struct heading function_columns[] = {
		{"this", "this"}, {"other", "other"}, {"function", "function"}, {0}};
	static const struct heading edge_columns[] = {{"this", "this"},
						      {"other", "other"},
						      {"caller", "caller"},
						      {"callee", "callee"},
						      {0}};
	const bool have_costs = this->cost > 0 && other->cost > 0;
	const bool have_edges = this->calls > 0 && other->calls > 0;
	struct comparison all = {0};

	add_side(&all, this, THIS);
	add_side(&all, other, OTHER);

	const size_t shared = count_in_both(&all.ran);

	table_begin_facts(table, "likeness", "Likeness");
	table_add_fact(table, "functions", "functions that ran in both",
		       AS_PART(shared, all.ran.count));
	table_add_fact(table, "only_this", "only in this one", AS_COUNT(this->ran - shared));
	table_add_fact(table, "only_other", "only in the other", AS_COUNT(other->ran - shared));
	table_add_fact(table, "cost_overlap", "overlap of cost", overlap(&all.costs, have_costs));
	table_add_fact(table, "edges", "call edges seen in both",
		       AS_PART(count_in_both(&all.edges), all.edges.count));
	table_add_fact(table, "edge_overlap", "overlap of their counts",
		       overlap(&all.edges, have_edges));
	report_metadata(table, &this->profile->meta, &other->profile->meta);
	table_begin_rows(table, "functions", "Functions whose share of cost differs most",
			 function_columns);
	if (have_costs)
		report_differences(table, &all.costs);
	table_begin_rows(table, "edges", "Call edges whose share differs most", edge_columns);
	if (have_edges)
		report_differences(table, &all.edges);
	report_only_in(table, (struct heading){"only_this", "Ran only in this one"}, this, other);
	report_only_in(table, (struct heading){"only_other", "Ran only in the other"}, other, this);
	pairs_release(&all.ran);
	pairs_release(&all.costs);
	pairs_release(&all.edges);
}
