#include "merge/consensus.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "merge/inlined-shares.h"
#include "merge/minority.h"

/* What each input's costs, and its edges, are scaled to add up to. */
#define SCALED_TOTAL UINT64_C(1000000000000)

enum {
	/* In a vote, inputs speak of inlined functions for this many times their weight. */
	MOST_PROXIES = 4,
	/* An edge with one in this many of all counts matters to speed, and there are few such. */
	HOT_EDGE_PARTS = 1000,
};

static uint128 weighted_share(uint64_t count, uint128 total, uint64_t weight)
{
	return uint128_product(count_divide(uint128_product(count, SCALED_TOTAL), total), weight);
}

static uint32_t place_of(struct consensus *consensus, name_id name)
{
	uint32_t place = by_name_get(&consensus->by_name, name);

	if (place == NONE) {
		GROW(consensus->functions, consensus->function_capacity,
		     consensus->function_count + 1);
		place = (uint32_t)consensus->function_count++;
		consensus->functions[place] = (struct consensus_function){.name = name};
		by_name_set(&consensus->by_name, name, place);
	}
	return place;
}

static bool joins(const struct consensus_edge *edge, uint32_t caller, uint32_t callee)
{
	return edge->caller == caller && edge->callee == callee;
}

static struct consensus_edge *edge_of(struct consensus *consensus, uint32_t caller, uint32_t callee)
{
	struct index *index = &consensus->edge_index;
	struct probe probe = index_probe(index, hash_pair(caller, callee));

	for (uint32_t at; index_next(index, &probe, &at);)
		if (joins(&consensus->edges[at], caller, callee))
			return &consensus->edges[at];
	GROW(consensus->edges, consensus->edge_capacity, consensus->edge_count + 1);
	consensus->edges[consensus->edge_count] =
		(struct consensus_edge){.caller = caller, .callee = callee};
	return &consensus->edges[index_insert(index, &probe, consensus->edge_count++)];
}

static void add_functions(struct consensus *consensus, const struct graph *input, uint64_t weight,
			  uint64_t cost_weight, bool complete)
{
	const uint32_t run_size = graph_run_size(input);
	const uint64_t blind_weight =
		graph_has_runs(input) && !graph_has_inlined(input) ? weight : 0;
	uint128 total = uint128_of(0);

	consensus->blind_weights[complete] =
		count_add(consensus->blind_weights[complete], blind_weight);
	mean_add(&consensus->run_size, run_size, run_size ? weight : 0);
	for (size_t i = 0; i < input->node_count; i++)
		total = uint128_add(total, uint128_of(input->nodes[i].cost));
	if (!uint128_is_zero(total))
		consensus->cost_weight = count_add(consensus->cost_weight, cost_weight);
	GROW(consensus->places, consensus->place_capacity, input->node_count);
	for (size_t i = 0; i < input->node_count; i++)
		consensus->places[i] = place_of(consensus, input->nodes[i].name);
	for (size_t i = 0; i < input->node_count; i++) {
		const struct node *node = &input->nodes[i];
		struct consensus_function *function = &consensus->functions[consensus->places[i]];
		struct fact_means *facts = &function->facts;

		if (i + PREFETCH_DISTANCE < input->node_count)
			PREFETCH(&consensus->functions[consensus->places[i + PREFETCH_DISTANCE]]);
		if (node->cost)
			function->cost = uint128_add(
				function->cost, weighted_share(node->cost, total, cost_weight));
		function->entered |= node->head != 0;
		function->blind_weights[complete] =
			count_add(function->blind_weights[complete], blind_weight);
		fact_means_add(facts, input, node, weight);
		facts->ran.sum =
			uint128_add(facts->ran.sum, uint128_product(node->facts.ran, weight));
		if (node->facts.ran && !complete)
			facts->ran.weight = count_add(facts->ran.weight, weight);
		fact_means_add_entry(facts, input, node, run_size, weight);
	}
}

static void add_edge_batch(struct consensus *consensus, const struct graph *input,
			   const struct edge *edges, size_t count, uint128 total, uint64_t weight,
			   uint64_t edge_weight)
{
	const uint32_t *places = consensus->places;
	uint32_t guesses[PREFETCH_BATCH];

	for (size_t i = 0; i < count; i++)
		guesses[i] = hash_pair(places[edges[i].caller], places[edges[i].callee]);
	index_prefetch(&consensus->edge_index, guesses, count, consensus->edges,
		       sizeof *consensus->edges);
	for (size_t i = 0; i < count; i++) {
		const uint32_t caller = places[edges[i].caller], callee = places[edges[i].callee];
		const uint32_t guess = guesses[i];
		struct consensus_edge *sum =
			guess != NONE && joins(&consensus->edges[guess], caller, callee)
				? &consensus->edges[guess]
				: edge_of(consensus, caller, callee);

		sum->support += edges[i].count ? weight : 0;
		if (graph_measured_count(input, &edges[i]))
			sum->count = uint128_add(
				sum->count, weighted_share(edges[i].count, total, edge_weight));
		else if (edges[i].count)
			sum->seen = true;
	}
}

static void add_edges(struct consensus *consensus, const struct graph *input, uint64_t weight,
		      uint64_t edge_weight)
{
	uint128 total = uint128_of(0);

	for (size_t i = 0; i < input->edge_count; i++)
		total = uint128_add(total,
				    uint128_of(graph_measured_count(input, &input->edges[i])));
	if (!uint128_is_zero(total))
		consensus->edge_weight = count_add(consensus->edge_weight, edge_weight);
	for (size_t done = 0, count; done < input->edge_count; done += count) {
		count = input->edge_count - done < PREFETCH_BATCH ? input->edge_count - done
								  : PREFETCH_BATCH;
		add_edge_batch(consensus, input, input->edges + done, count, total, weight,
			       edge_weight);
	}
}

void consensus_add(struct consensus *consensus, const struct consensus_input *input)
{
	const uint64_t weight = input->weight;
	const bool complete = meta_complete(input->meta);

	add_functions(consensus, input->graph, weight, weight * input->says[SAY_ON_COSTS],
		      complete);
	add_edges(consensus, input->graph, weight, weight * input->says[SAY_ON_EDGES]);
	/* A static call graph is no run, and has no say in what runs need. */
	if (!graph_has_runs(input->graph))
		return;
	consensus->run_weight = count_add(consensus->run_weight, weight);
	if (complete)
		consensus->complete_weight = count_add(consensus->complete_weight, weight);
}

static bool has_run(const struct consensus_function *function)
{
	return !uint128_is_zero(function->facts.ran.sum);
}

/*
 * A static edge from a function that ran shows that its callee existed and went unused. That tells
 * the callee from a function that a later release adds.
 */
static bool can_matter(const struct consensus *consensus, const struct consensus_edge *edge)
{
	return !consensus->run_weight || (has_run(&consensus->functions[edge->caller]) &&
					  !has_run(&consensus->functions[edge->callee]));
}

/*
 * A layout puts a function that has a first after one of its callers, however small the count. So a
 * minority's edge gives way to a far better supported one to the same callee.
 */
static bool is_outvoted(const struct consensus *consensus, const struct consensus_edge *edge,
			uint64_t share, const uint64_t *best_supports)
{
	return consensus->is_vote && consensus->functions[edge->callee].facts.first.weight &&
	       share && share < SCALED_TOTAL / HOT_EDGE_PARTS &&
	       2 * edge->support <= best_supports[edge->callee] &&
	       !is_minority(best_supports[edge->callee], consensus->run_weight) &&
	       is_minority(edge->support, consensus->run_weight);
}

static void finish_edges(const struct consensus *consensus, struct profile *result, bool *counted)
{
	uint64_t *best_supports = xcalloc(consensus->function_count, sizeof *best_supports);

	for (const struct consensus_edge *at = consensus->edges;
	     at < consensus->edges + consensus->edge_count; at++)
		if (at->support > best_supports[at->callee])
			best_supports[at->callee] = at->support;
	for (size_t i = 0; i < consensus->edge_count; i++) {
		const struct consensus_edge *edge = &consensus->edges[i];
		const uint64_t share =
			count_divide(edge->count, uint128_of(consensus->edge_weight));
		const uint64_t count = share ? share : edge->seen;

		if (is_outvoted(consensus, edge, count, best_supports))
			continue;
		if (count)
			counted[edge->caller] = counted[edge->callee] = true;
		else if (!can_matter(consensus, edge))
			continue;
		profile_add_call(result,
				 profile_frame(result, consensus->functions[edge->caller].name),
				 NO_LOCATION, consensus->functions[edge->callee].name, count);
	}
	free(best_supports);
}

/*
 * How much of some incomplete inputs' weight counts against a function that they did not see. Their
 * silence proves nothing, so none does where complete inputs can speak instead. But anyone can
 * claim to be complete: the claims have no effect at an eighth of the weight, and their full at a
 * quarter.
 */
static uint64_t silent_weight(const struct consensus *consensus, uint64_t weight)
{
	const uint64_t quarter = consensus->run_weight / 4, eighth = consensus->run_weight / 8;

	if (consensus->complete_weight <= eighth)
		return weight;
	if (consensus->complete_weight >= quarter)
		return 0;
	return count_scale(weight, quarter - consensus->complete_weight, quarter - eighth);
}

static uint64_t ran_weight(const struct consensus *consensus,
			   const struct consensus_function *function)
{
	const uint64_t speaking = count_add(consensus->complete_weight, function->facts.ran.weight);

	return speaking + silent_weight(consensus, consensus->run_weight - speaking);
}

/* The function's share of runs, without the inputs that could not have seen it inlined. */
static uint32_t share_where_visible(const void *context, name_id name)
{
	const struct consensus *consensus = context;
	const struct consensus_function *function =
		&consensus->functions[by_name_get(&consensus->by_name, name)];
	const uint64_t all = ran_weight(consensus, function);
	const uint64_t blind = consensus->blind_weights[true] - function->blind_weights[true] +
			       silent_weight(consensus, consensus->blind_weights[false] -
								function->blind_weights[false]);
	const uint64_t visible = all - blind;
	const uint64_t least = consensus->is_vote ? all / MOST_PROXIES : 0;

	if (!function->facts.ever_inlined)
		return 0;
	return mean_share(function->facts.ran.sum, visible > least ? visible : least);
}

void consensus_finish(const struct consensus *consensus, struct profile *result)
{
	bool *counted = xcalloc(consensus->function_count, sizeof *counted);
	const uint64_t blind_weight =
		count_add(consensus->blind_weights[false], consensus->blind_weights[true]);

	finish_edges(consensus, result, counted);
	for (size_t i = 0; i < consensus->function_count; i++) {
		const struct consensus_function *function = &consensus->functions[i];
		const uint64_t cost =
			count_divide(function->cost, uint128_of(consensus->cost_weight));
		const bool has_counts = counted[i] || cost || function->entered;

		if (!has_counts && !has_run(function) &&
		    (consensus->run_weight || !function->facts.listed))
			continue;

		const frame_id id = profile_frame(result, function->name);
		struct frame *frame = &result->frames[id];

		profile_add_cost(result, id, NO_LOCATION, cost);
		if (!frame->head)
			frame->head = function->entered;
		frame->facts = fact_means_get(&function->facts, ran_weight(consensus, function),
					      has_counts, &consensus->run_size);
	}
	if (blind_weight && blind_weight < consensus->run_weight &&
	    !(consensus->is_vote &&
	      is_minority(consensus->run_weight - blind_weight, consensus->run_weight)))
		inlined_shares_raise(result, share_where_visible, consensus);
	free(counted);
}

void consensus_release(struct consensus *consensus)
{
	free(consensus->functions);
	free(consensus->edges);
	free(consensus->places);
	by_name_release(&consensus->by_name);
	index_release(&consensus->edge_index);
	*consensus = (struct consensus){0};
}
