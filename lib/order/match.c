#include "order/match.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"
#include "binary/function-sizes.h"
#include "order/guesses.h"
#include "order/hosts.h"
#include "order/layout.h"
#include "order/sort-by-key.h"
#include "profile/symbol.h"

struct matcher {
	const struct graph *old;
	const struct binary *build;
	struct renames renames;
	bool dynamic;
	struct profile profile; /* the old one, with the build's names and sizes */
	frame_id *frames;	/* for each of the build's functions; NONE unless it is listed */
	uint32_t *listed;	/* the build's functions that are in the profile */
	size_t count;
};

static struct frame *frame_of(struct matcher *matcher, size_t function)
{
	if (matcher->frames[function] == NONE)
		matcher->frames[function] = profile_function(
			&matcher->profile, matcher->build->functions[function].name);
	return &matcher->profile.frames[matcher->frames[function]];
}

static void list_function(struct matcher *matcher, uint32_t function, uint64_t cost,
			  struct facts facts)
{
	struct frame *frame = frame_of(matcher, function);

	frame->total = cost;
	frame->facts = facts;
	matcher->listed[matcher->count++] = function;
}

static void carry_functions(struct matcher *matcher)
{
	const uint32_t run_size = graph_run_size(matcher->old);

	for (uint32_t i = 0; i < matcher->build->function_count; i++) {
		if (matcher->renames.old_nodes[i] == NONE)
			continue;

		const struct node *node = &matcher->old->nodes[matcher->renames.old_nodes[i]];
		struct facts facts = node->facts;

		facts.inlined = false;
		/* The default would change with the number of functions. */
		facts.among = facts.among ? facts.among : run_size;
		if (facts.ran || !matcher->dynamic)
			list_function(matcher, i, node->cost, facts);
	}
}

/* NULL unless the node is of a function that is listed. */
static struct frame *listed_frame(struct matcher *matcher, node_id node)
{
	const uint32_t function = node == NONE ? NONE : matcher->renames.new_functions[node];

	return function == NONE || matcher->frames[function] == NONE ? NULL
								     : frame_of(matcher, function);
}

/* A function that the build lacks is taken to be inlined, so its host gets its cost and calls. */
static void carry_calls(struct matcher *matcher)
{
	const struct graph *old = matcher->old;
	node_id *hosts = hosts_find(old, matcher->renames.new_functions);

	for (node_id node = 0; node < old->node_count; node++) {
		struct frame *host =
			hosts[node] == node ? NULL : listed_frame(matcher, hosts[node]);

		if (host)
			host->total = count_add(host->total, old->nodes[node].cost);
	}
	for (size_t i = 0; i < old->edge_count; i++) {
		const struct edge *edge = &old->edges[i];
		const struct frame *caller = listed_frame(matcher, hosts[edge->caller]);
		const struct frame *callee = listed_frame(matcher, edge->callee);

		if (caller && callee && (edge->count || !matcher->dynamic))
			profile_add_call(&matcher->profile,
					 (frame_id)(caller - matcher->profile.frames), NO_LOCATION,
					 callee->name, edge->count);
	}
	free(hosts);
}

/* Nothing calls an initialiser, and every run needs it. */
static void add_initialisers(struct matcher *matcher)
{
	const struct facts facts = {
		.ran = SHARE_ONE, .among = graph_run_size(matcher->old), .other = NONE};

	for (uint32_t i = 0; i < matcher->build->function_count; i++) {
		const char *name = matcher->build->functions[i].name;

		if (matcher->frames[i] == NONE && after_prefix(name, "_GLOBAL__sub_I_") &&
		    !symbol_is_cold_part(name))
			list_function(matcher, i, 0, facts);
	}
}

static double place_of(const void *places, uint32_t function)
{
	return ((const uint32_t *)places)[function];
}

static void sort_as_ordered(struct matcher *matcher, const struct order *order)
{
	uint32_t *places = xcalloc(matcher->build->function_count, sizeof *places);
	struct by_name by_name = {0};

	for (size_t i = 0; i < order->count; i++)
		by_name_set(&by_name, order->graph.nodes[order->functions[i]].name, i);
	for (size_t i = 0; i < matcher->count; i++)
		places[matcher->listed[i]] =
			by_name_get(&by_name, frame_of(matcher, matcher->listed[i])->name);
	sort_by_key(matcher->listed, matcher->count, place_of, places);
	by_name_release(&by_name);
	free(places);
}

static void make_graph(struct matcher *matcher, struct graph *graph)
{
	profile_set_sizes(&matcher->profile, matcher->build);
	graph_flatten(graph, &matcher->profile);
	graph_sort(graph);
}

static void add_guesses(struct matcher *matcher, struct order *order)
{
	sort_as_ordered(matcher, order);
	matcher->count = guesses_insert(matcher->listed, matcher->count, &matcher->renames);
	for (size_t i = 0; i < matcher->count; i++)
		frame_of(matcher, matcher->listed[i]);
	make_graph(matcher, &order->graph);

	/* Static functions may share a name, and so a node. */
	bool *placed = xcalloc(order->graph.node_count, sizeof *placed);

	order->functions =
		xreallocarray(order->functions, matcher->count, sizeof *order->functions);
	order->count = 0;
	for (size_t i = 0; i < matcher->count; i++) {
		const node_id node = by_name_get(&order->graph.by_name,
						 frame_of(matcher, matcher->listed[i])->name);

		if (!placed[node])
			order->functions[order->count++] = node;
		placed[node] = true;
	}
	free(placed);
}

void match_order(struct order *order, const struct graph *old)
{
	const size_t count = order->build->function_count;
	struct matcher matcher = {
		.old = old,
		.build = order->build,
		.dynamic = graph_has_runs(old),
		.frames = xcalloc(count, sizeof *matcher.frames),
		.listed = xcalloc(count, sizeof *matcher.listed),
	};

	memset(matcher.frames, 0xff, count * sizeof *matcher.frames);
	profile_init(&matcher.profile, old->names);
	renames_init(&matcher.renames, old, order->build);
	carry_functions(&matcher);
	carry_calls(&matcher);
	if (matcher.count && matcher.renames.drifted)
		add_initialisers(&matcher);
	make_graph(&matcher, &order->graph);
	order->functions = layout_functions(&order->graph, &order->count);
	if (matcher.count && matcher.dynamic)
		add_guesses(&matcher, order);
	renames_release(&matcher.renames);
	profile_release(&matcher.profile);
	free(matcher.listed);
	free(matcher.frames);
}
