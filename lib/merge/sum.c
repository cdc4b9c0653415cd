#include "merge/sum.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "merge/inlined-shares.h"

static uint64_t weighted(uint64_t count, uint64_t weight)
{
	return weight == WEIGHT_ONE ? count : count_scale(count, weight, WEIGHT_ONE);
}

static bool has_contexts(const struct profile *profile)
{
	for (size_t i = 0; i < profile->frame_count; i++)
		if (profile->frames[i].parent == NONE &&
		    *names_text(profile->names, profile->frames[i].name) != '[')
			return false;
	return true;
}

static void place_frames(struct sum *sum, struct profile *result, const struct profile *input)
{
	GROW(sum->places, sum->place_capacity, input->frame_count);
	for (size_t i = 0; i < input->frame_count; i++) {
		const struct frame *from = &input->frames[i];

		sum->places[i] = from->parent == NONE
					 ? profile_frame(result, from->name)
					 : profile_inlined(result, sum->places[from->parent],
							   from->site, from->name);
	}
}

static bool add_frames(const struct sum *sum, struct profile *result, const struct profile *input,
		       uint64_t weight, struct error *error)
{
	for (size_t i = 0; i < input->frame_count; i++) {
		const struct frame *from = &input->frames[i];
		struct frame *to = &result->frames[sum->places[i]];

		if (i + PREFETCH_DISTANCE < input->frame_count)
			PREFETCH(&result->frames[sum->places[i + PREFETCH_DISTANCE]]);
		if (from->checksum && to->checksum && from->checksum != to->checksum)
			return fail(error,
				    "%.200s has another !CFGChecksum than in an earlier input, "
				    "so they are of different builds; merge without --sum",
				    names_text(input->names, from->name));
		to->total = count_add(to->total, weighted(from->total, weight));
		to->head = count_add(to->head, weighted(from->head, weight));
		to->checksum |= from->checksum;
		to->has_checksum |= from->has_checksum;
		to->attributes |= from->attributes;
		to->flat |= from->flat;
	}
	return true;
}

static void add_records(const struct sum *sum, struct profile *result, const struct profile *input,
			uint64_t weight)
{
	struct record batch[PREFETCH_BATCH];
	size_t count = 0;

	for (size_t i = 0; i < input->record_count; i++) {
		batch[count] = input->records[i];
		batch[count].frame = sum->places[batch[count].frame];
		batch[count].count = weighted(batch[count].count, weight);
		if (++count == PREFETCH_BATCH || i + 1 == input->record_count) {
			profile_add_records(result, batch, count);
			count = 0;
		}
	}
}

static struct fact_means *facts_of(struct sum *sum, name_id name)
{
	if (by_name_get(&sum->by_name, name) == NONE) {
		GROW(sum->facts, sum->fact_capacity, sum->fact_count + 1);
		sum->facts[sum->fact_count] = (struct fact_means){0};
		by_name_set(&sum->by_name, name, sum->fact_count++);
	}
	return &sum->facts[by_name_get(&sum->by_name, name)];
}

static void add_facts(struct sum *sum, const struct graph *graph, uint64_t runs)
{
	const uint32_t run_size = graph_run_size(graph);
	const uint64_t blind_runs = graph_has_inlined(graph) ? 0 : runs;

	sum->blind_runs = count_add(sum->blind_runs, blind_runs);
	mean_add(&sum->run_size, run_size, runs);
	for (size_t i = 0; i < graph->node_count; i++) {
		if (i + PREFETCH_DISTANCE < graph->node_count) {
			const struct fact_means *ahead =
				facts_of(sum, graph->nodes[i + PREFETCH_DISTANCE].name);

			PREFETCH(ahead);
		}

		const struct node *node = &graph->nodes[i];
		struct fact_means *facts = facts_of(sum, node->name);

		fact_means_add(facts, graph, node, 1);
		facts->ran.sum =
			uint128_add(facts->ran.sum, uint128_product(node->facts.ran, runs));
		facts->ran.weight = count_add(facts->ran.weight, blind_runs);
		/* first is a mean over the runs that entered the function. */
		fact_means_add_entry(facts, graph, node, run_size,
				     runs && node->facts.ran ? count_scale(runs, node->facts.ran, 1)
							     : 1);
	}
}

bool sum_add(struct sum *sum, struct profile *result, const struct profile *input,
	     const struct graph *graph, uint64_t weight, uint64_t runs, struct error *error)
{
	if (!result->frame_count)
		sum->has_contexts = has_contexts(input);
	if (sum->has_contexts != has_contexts(input))
		return fail(error, "context-sensitive and plain profiles cannot be added up; "
				   "merge without --sum");
	place_frames(sum, result, input);
	if (!add_frames(sum, result, input, weight, error))
		return false;
	add_records(sum, result, input, weight);
	add_facts(sum, graph, runs);
	return true;
}

struct finished_sum {
	const struct sum *sum;
	uint64_t runs;
};

/* The function's share of runs, without the inputs that could not have seen it inlined. */
static uint32_t share_where_visible(const void *context, name_id name)
{
	const struct finished_sum *all = context;
	const struct fact_means *facts = &all->sum->facts[by_name_get(&all->sum->by_name, name)];

	if (!facts->ever_inlined)
		return 0;
	return mean_share(facts->ran.sum, all->runs - (all->sum->blind_runs - facts->ran.weight));
}

void sum_finish(const struct sum *sum, struct profile *result, uint64_t all_runs)
{
	struct graph graph = {0};

	graph_flatten(&graph, result);
	for (size_t i = 0; i < result->frame_count; i++) {
		const struct node *node = &graph.nodes[graph.frame_nodes[i]];

		if (result->frames[i].parent == NONE)
			result->frames[i].facts =
				fact_means_get(&sum->facts[by_name_get(&sum->by_name, node->name)],
					       all_runs, node->facts.ran != 0, &sum->run_size);
	}
	graph_release(&graph);
	if (sum->blind_runs && sum->blind_runs < all_runs)
		inlined_shares_raise(result, share_where_visible,
				     &(struct finished_sum){sum, all_runs});
}

void sum_release(struct sum *sum)
{
	free(sum->facts);
	free(sum->places);
	by_name_release(&sum->by_name);
	*sum = (struct sum){0};
}
