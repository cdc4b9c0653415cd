#include "merge/sum.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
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

	sum->runs = count_add(sum->runs, runs);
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

/* Addresses mean something only in their own build. */
static bool check_build(struct sum *sum, const struct meta *meta, bool first, struct error *error)
{
	const char *build = meta_unresolved(meta) ? meta_get(meta, "buildid") : NULL;

	if (meta_unresolved(meta) && !build)
		return fail(error, "the profile is unresolved, and has no buildid");
	if (first && build)
		sum->unresolved_build = xstrdup(build);
	return (build && sum->unresolved_build ? equal(build, sum->unresolved_build)
					       : !build && !sum->unresolved_build) ||
	       fail(error, "an unresolved profile can be added only to unresolved ones of its "
			   "build; pass it through prof-resolve first");
}

bool sum_add(struct sum *sum, struct profile *result, const struct profile *input,
	     const struct graph *graph, uint64_t weight, uint64_t runs, struct error *error)
{
	const bool is_piece = meta_piece(&input->meta);

	if (!check_build(sum, &input->meta, !result->frame_count, error))
		return false;
	if (!result->frame_count)
		sum->has_contexts = has_contexts(input);
	if (sum->has_contexts != has_contexts(input))
		return fail(error, "context-sensitive and plain profiles cannot be added up; "
				   "merge without --sum");
	place_frames(sum, result, input);
	if (!add_frames(sum, result, input, weight, error))
		return false;
	add_records(sum, result, input, weight);
	if (is_piece)
		recording_coverages_add(&sum->recordings, &input->meta, graph, runs);
	else
		add_facts(sum, graph, runs);
	return !sum->unresolved_build ||
	       block_sum_add(&sum->blocks, graph, is_piece ? 0 : runs, error);
}

/* A sum of pieces of one recording is still a piece, so that later ones can join it. */
static void add_recordings(struct sum *sum, struct profile *result)
{
	const struct recording_coverages *all = &sum->recordings;
	struct error checked_before = {0};

	if (all->count == 1 && !sum->runs) {
		meta_set_count(&result->meta, "piece", all->recordings->piece);
	} else if (all->count) {
		meta_remove(&result->meta, "recording");
		meta_remove(&result->meta, "piece");
	}
	for (size_t i = 0; i < all->count; i++) {
		struct recording_coverage *recording = &all->recordings[i];
		const struct graph graph = recording_coverage_finish(recording, result->names);

		add_facts(sum, &graph, recording->runs);
		if (sum->unresolved_build)
			block_sum_add(&sum->blocks, &graph, recording->runs, &checked_before);
	}
}

/* The function's share of runs, without the inputs that could not have seen it inlined. */
static uint32_t share_where_visible(const void *context, name_id name)
{
	const struct sum *sum = context;
	const struct fact_means *facts = &sum->facts[by_name_get(&sum->by_name, name)];

	if (!facts->ever_inlined)
		return 0;
	return mean_share(facts->ran.sum, sum->runs - (sum->blind_runs - facts->ran.weight));
}

uint64_t sum_finish(struct sum *sum, struct profile *result)
{
	struct graph graph = {0};

	add_recordings(sum, result);
	graph_flatten(&graph, result);
	for (size_t i = 0; i < result->frame_count; i++) {
		const struct node *node = &graph.nodes[graph.frame_nodes[i]];
		/* To prof-resolve, counts do not imply that a function was entered. */
		const bool implies_ran = node->facts.ran && !sum->unresolved_build;

		if (result->frames[i].parent == NONE)
			result->frames[i].facts =
				fact_means_get(&sum->facts[by_name_get(&sum->by_name, node->name)],
					       sum->runs, implies_ran, &sum->run_size);
	}
	graph_release(&graph);
	if (sum->blind_runs && sum->blind_runs < sum->runs)
		inlined_shares_raise(result, share_where_visible, sum);
	if (sum->unresolved_build)
		block_sum_finish(&sum->blocks, result, sum->runs);
	return sum->runs;
}

void sum_release(struct sum *sum)
{
	free(sum->facts);
	free(sum->places);
	free(sum->unresolved_build);
	recording_coverages_release(&sum->recordings);
	block_sum_release(&sum->blocks);
	by_name_release(&sum->by_name);
	*sum = (struct sum){0};
}
