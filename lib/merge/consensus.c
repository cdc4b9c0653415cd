#include "merge/consensus.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "merge/inlined-shares.h"

/* What each input's costs, and its edges, are scaled to add up to. */
#define SCALED_TOTAL UINT64_C(1000000000000)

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
			  bool complete)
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
		consensus->cost_weight = count_add(consensus->cost_weight, weight);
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
			function->cost = uint128_add(function->cost,
						     weighted_share(node->cost, total, weight));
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
			   const struct edge *edges, size_t count, uint128 total, uint64_t weight)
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

		if (graph_measured_count(input, &edges[i]))
			sum->count = uint128_add(sum->count,
						 weighted_share(edges[i].count, total, weight));
		else if (edges[i].count)
			sum->seen = true;
	}
}

static void add_edges(struct consensus *consensus, const struct graph *input, uint64_t weight)
{
	uint128 total = uint128_of(0);

	for (size_t i = 0; i < input->edge_count; i++)
		total = uint128_add(total,
				    uint128_of(graph_measured_count(input, &input->edges[i])));
	if (!uint128_is_zero(total))
		consensus->edge_weight = count_add(consensus->edge_weight, weight);
	for (size_t done = 0, count; done < input->edge_count; done += count) {
		count = input->edge_count - done < PREFETCH_BATCH ? input->edge_count - done
								  : PREFETCH_BATCH;
		add_edge_batch(consensus, input, input->edges + done, count, total, weight);
	}
}

void consensus_add(struct consensus *consensus, const struct graph *input, uint64_t weight,
		   bool complete)
{
	add_functions(consensus, input, weight, complete);
	add_edges(consensus, input, weight);
	/* A static call graph is no run, and has no say in what runs need. */
	if (!graph_has_runs(input))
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

static void finish_edges(const struct consensus *consensus, struct profile *result, bool *counted)
{
	for (size_t i = 0; i < consensus->edge_count; i++) {
		const struct consensus_edge *edge = &consensus->edges[i];
		const uint64_t share =
			count_divide(edge->count, uint128_of(consensus->edge_weight));
		const uint64_t count = share ? share : edge->seen;

		if (count)
			counted[edge->caller] = counted[edge->callee] = true;
		else if (!can_matter(consensus, edge))
			continue;
		profile_add_call(result,
				 profile_frame(result, consensus->functions[edge->caller].name),
				 NO_LOCATION, consensus->functions[edge->callee].name, count);
	}
}

static uint64_t ran_weight(const struct consensus *consensus,
			   const struct consensus_function *function)
{
	return consensus->complete_weight
		       ? count_add(consensus->complete_weight, function->facts.ran.weight)
		       : consensus->run_weight;
}

/* The function's share of runs, without the inputs that could not have seen it inlined. */
static uint32_t share_where_visible(const void *context, name_id name)
{
	const struct consensus *consensus = context;
	const struct consensus_function *function =
		&consensus->functions[by_name_get(&consensus->by_name, name)];
	const bool complete = consensus->complete_weight;
	const uint64_t all = ran_weight(consensus, function);
	const uint64_t visible =
		all - (consensus->blind_weights[complete] - function->blind_weights[complete]);
	const uint64_t least = consensus->most_proxies ? all / consensus->most_proxies : 0;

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
	if (blind_weight && blind_weight < consensus->run_weight)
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
