#include "report/compare.h"

#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/pair-map.h"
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
	size_t in_both;
	double overlap; /* the share that both give to the same things: 1 for equal proportions */
};

/* All of THIS comes before any of OTHER. */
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
	} else {
		pairs->in_both++;
		pairs->overlap += fmin(pairs->list[*place - 1].share[THIS], share);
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

/* first and second head the columns of names; a function has no second. */
static void report_differences(struct table *table, struct pairs *pairs, const char *first,
			       const char *second)
{
	sort_array(pairs->list, pairs->count, sizeof *pairs->list, compare_pairs);
	for (size_t i = 0; i < pairs->count && i < table->row_limit; i++) {
		const struct pair *pair = &pairs->list[i];

		/* A smaller difference may come from the rounding in a merge. */
		if (difference(pair) < 1e-6)
			break;
		table_begin_row(table);
		table_add_fact(table, "this", "this", AS_SHARE(pair->share[THIS], 1));
		table_add_fact(table, "other", "other", AS_SHARE(pair->share[OTHER], 1));
		table_add_fact(table, first, first, AS_FUNCTION(pair->name));
		if (second)
			table_add_fact(table, second, second, AS_FUNCTION(pair->callee));
	}
}

static void report_metadata(struct table *table, const struct meta *this, const struct meta *other)
{
	struct meta both = {0};

	meta_update(&both, this);
	meta_update(&both, other);
	table_begin_rows(table, "metadata", "Metadata that differs");
	for (size_t i = 0; i < both.count; i++) {
		const char *key = both.entries[i].key;
		const char *a = meta_get(this, key), *b = meta_get(other, key);

		if (a && b && equal(a, b))
			continue;
		table_begin_row(table);
		table_add_fact(table, "key", "key", AS_TEXT(key));
		table_add_fact(table, "this", "this", AS_JSON(a));
		table_add_fact(table, "other", "other", AS_JSON(b));
	}
	meta_release(&both);
}

static bool ran_in(const struct node *node, const struct hot_functions *other)
{
	const node_id there = by_name_get(&other->graph.by_name, node->name);

	return there != NONE && other->graph.nodes[there].facts.ran;
}

/* A profile that lists no inlined function cannot tell whether one ran. */
static bool ran_but_not_in(const struct node *node, const struct hot_functions *other)
{
	return node->facts.ran && (!node->facts.inlined || other->inlined) && !ran_in(node, other);
}

static void report_only_in(struct table *table, const struct hot_functions *hot,
			   const struct hot_functions *other)
{
	for (size_t i = 0; i < hot->graph.node_count && table->row_count < table->row_limit; i++) {
		const struct node *node = &hot->graph.nodes[hot->hottest[i]];

		if (!ran_but_not_in(node, other))
			continue;
		table_begin_row(table);
		table_add_fact(table, "cost_share", "cost", AS_SHARE(node->cost, hot->cost));
		table_add_fact(table, "ran", "runs", AS_SHARE(node->facts.ran, SHARE_ONE));
		table_add_fact(table, "function", "function",
			       AS_FUNCTION(graph_name(&hot->graph, hot->hottest[i])));
	}
}

static void add_side(struct pairs *costs, struct pairs *edges, const struct hot_functions *hot,
		     enum side side)
{
	const struct graph *graph = &hot->graph;

	for (node_id i = 0; i < graph->node_count; i++)
		if (graph->nodes[i].cost)
			pairs_add(costs, graph, i, NONE, side,
				  (double)graph->nodes[i].cost / hot->cost);
	for (size_t i = 0; i < graph->edge_count; i++) {
		const struct edge *edge = &graph->edges[i];

		if (graph_measured_count(graph, edge))
			pairs_add(edges, graph, edge->caller, edge->callee, side,
				  (double)edge->count / hot->calls);
	}
}

void compare_profiles(struct table *table, const struct hot_functions *this,
		      const struct hot_functions *other)
{
	const bool have_costs = this->cost > 0 && other->cost > 0;
	const bool have_edges = this->calls > 0 && other->calls > 0;
	struct pairs costs = {0}, edges = {0};
	size_t shared = 0, only_this = 0, only_other = 0;

	add_side(&costs, &edges, this, THIS);
	add_side(&costs, &edges, other, OTHER);
	for (node_id i = 0; i < this->graph.node_count; i++) {
		const struct node *node = &this->graph.nodes[i];

		shared += node->facts.ran && ran_in(node, other);
		only_this += ran_but_not_in(node, other);
	}
	for (node_id i = 0; i < other->graph.node_count; i++)
		only_other += ran_but_not_in(&other->graph.nodes[i], this);
	table_begin_facts(table, "likeness", "Likeness");
	table_add_fact(table, "functions", "functions that ran in both",
		       AS_PART(shared, shared + only_this + only_other));
	table_add_fact(table, "only_this", "only in this one", AS_COUNT(only_this));
	table_add_fact(table, "only_other", "only in the other", AS_COUNT(only_other));
	table_add_fact(table, "cost_overlap", "overlap of cost",
		       have_costs ? AS_SHARE(costs.overlap, 1) : UNKNOWN);
	table_add_fact(table, "edges", "call edges seen in both",
		       AS_PART(edges.in_both, edges.count));
	table_add_fact(table, "edge_overlap", "overlap of their counts",
		       have_edges ? AS_SHARE(edges.overlap, 1) : UNKNOWN);
	report_metadata(table, &this->profile->meta, &other->profile->meta);
	table_begin_rows(table, "functions", "Functions whose share of cost differs most");
	if (have_costs)
		report_differences(table, &costs, "function", NULL);
	table_begin_rows(table, "edges", "Call edges whose share differs most");
	if (have_edges)
		report_differences(table, &edges, "caller", "callee");
	table_begin_rows(table, "only_this", "Ran only in this one");
	report_only_in(table, this, other);
	table_begin_rows(table, "only_other", "Ran only in the other");
	report_only_in(table, other, this);
	pairs_release(&costs);
	pairs_release(&edges);
}
