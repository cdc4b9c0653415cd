#include "merge/sum.h"

#include <stdlib.h>

#include "base/alloc.h"

static void add_weighted(uint64_t *total, uint64_t count, uint64_t weight)
{
	*total = count_add(*total,
			   weight == WEIGHT_ONE ? count : count_scale(count, weight, WEIGHT_ONE));
}

static bool has_contexts(const struct profile *profile)
{
	for (size_t i = 0; i < profile->frame_count; i++)
		if (profile->frames[i].parent == NONE &&
		    *names_text(profile->names, profile->frames[i].name) != '[')
			return false;
	return true;
}

static bool add_frames(struct sum *sum, struct profile *result, const struct profile *input,
		       uint64_t weight, struct error *error)
{
	GROW(sum->places, sum->place_capacity, input->frame_count);
	for (size_t i = 0; i < input->frame_count; i++) {
		const struct frame *from = &input->frames[i];

		sum->places[i] = from->parent == NONE
					 ? profile_frame(result, from->name)
					 : profile_inlined(result, sum->places[from->parent],
							   from->site, from->name);

		struct frame *to = &result->frames[sum->places[i]];

		if (from->checksum && to->checksum && from->checksum != to->checksum)
			return fail(error,
				    "%.200s has another !CFGChecksum than in an earlier input, "
				    "so they are of different builds; merge without --sum",
				    names_text(input->names, from->name));
		add_weighted(&to->total, from->total, weight);
		add_weighted(&to->head, from->head, weight);
		to->checksum |= from->checksum;
		to->has_checksum |= from->has_checksum;
		to->attributes |= from->attributes;
		to->flat |= from->flat;
	}
	return true;
}

static void add_facts(struct sum *sum, const struct graph *graph, uint64_t runs)
{
	for (size_t i = 0; i < graph->node_count; i++) {
		const struct node *node = &graph->nodes[i];

		if (by_name_get(&sum->by_name, node->name) == NONE) {
			GROW(sum->facts, sum->fact_capacity, sum->fact_count + 1);
			sum->facts[sum->fact_count] = (struct fact_means){0};
			by_name_set(&sum->by_name, node->name, sum->fact_count++);
		}

		struct fact_means *facts = &sum->facts[by_name_get(&sum->by_name, node->name)];

		fact_means_add(facts, graph, node, 1);
		mean_add(&facts->ran, node->facts.ran, runs);
		/* first is a mean over the runs that entered the function. */
		if (node->facts.first != NONE)
			mean_add(&facts->first, node->facts.first,
				 runs && node->facts.ran ? count_scale(runs, node->facts.ran, 1)
							 : 1);
	}
}

bool sum_add(struct sum *sum, struct profile *result, const struct profile *input,
	     const struct graph *graph, uint64_t weight, uint64_t runs, struct error *error)
{
	if (result->frame_count && has_contexts(result) != has_contexts(input))
		return fail(error, "context-sensitive and plain profiles cannot be added up; "
				   "merge without --sum");
	if (!add_frames(sum, result, input, weight, error))
		return false;
	for (size_t i = 0; i < input->record_count; i++) {
		struct record record = input->records[i];

		record.frame = sum->places[record.frame];
		add_weighted(&profile_record(result, record)->count, record.count, weight);
	}
	add_facts(sum, graph, runs);
	return true;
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
					       all_runs, node->facts.ran != 0);
	}
	graph_release(&graph);
}

void sum_release(struct sum *sum)
{
	free(sum->facts);
	free(sum->places);
	by_name_release(&sum->by_name);
	*sum = (struct sum){0};
}
