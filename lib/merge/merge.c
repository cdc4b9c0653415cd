#include "merge/merge.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "profile/evidence.h"

void merge_init(struct merge *merge, enum merge_mode mode, struct names *names)
{
	*merge = (struct merge){.mode = mode};
	profile_init(&merge->result, names);
}

/* Returns the number of runs that the input covers. */
static uint64_t add_header(struct merge *merge, const struct meta *meta, const struct graph *graph)
{
	const uint64_t runs = graph_has_runs(graph) ? meta_runs(meta) : 0;

	merge->inputs++;
	if (merge->weighted_inputs++)
		meta_keep_common(&merge->result.meta, meta);
	else
		meta_update(&merge->result.meta, meta);
	merge->runs = count_add(merge->runs, runs);
	merge->incomplete |= runs && !meta_complete(meta);
	return runs;
}

void merge_add_graph(struct merge *merge, const struct consensus_input *input)
{
	add_header(merge, input->meta, input->graph);
	consensus_add(&merge->consensus, input);
}

static void add_with_evidence(struct merge *merge, struct consensus_input input, uint64_t evidence)
{
	input.says[SAY_ON_COSTS] = evidence_say(evidence);
	input.says[SAY_ON_EDGES] = evidence_say(evidence_for_edges(input.meta, evidence));
	merge_add_graph(merge, &input);
	overlaps_add(&merge->overlaps, input.graph, input.source);
}

static void add_to_consensus(struct merge *merge, const struct profile *profile, uint64_t weight,
			     const char *source)
{
	const name_id recording = recording_of(profile, weight);
	const struct consensus_input input = {
		&profile->meta, &merge->graph, weight,
		.source = names_intern(profile->names, source, strlen(source))};

	if (recording == NONE) {
		add_with_evidence(merge, input, profile_evidence(profile));
		return;
	}
	if (by_name_get(&merge->recording_places, recording) == NONE) {
		GROW(merge->recordings, merge->recording_capacity, merge->recording_count + 1);
		merge->recordings[merge->recording_count] = (struct joined_pieces){0};
		by_name_set(&merge->recording_places, recording, merge->recording_count++);
	}
	joined_pieces_add(&merge->recordings[by_name_get(&merge->recording_places, recording)],
			  &input, profile_evidence(profile));
}

static void add_recordings(struct merge *merge)
{
	for (size_t i = 0; i < merge->recording_count; i++) {
		const struct joined_pieces *joined = &merge->recordings[i];
		const struct consensus_input input = {&joined->meta, &joined->graph, joined->weight,
						      .source = joined->source};

		add_with_evidence(merge, input, joined->evidence);
	}
}

bool merge_add(struct merge *merge, const struct profile *profile, uint64_t weight,
	       const char *source, struct error *error)
{
	if (!weight) {
		merge->inputs++;
		return true;
	}
	graph_flatten(&merge->graph, profile);
	if (merge->mode == MERGE_SUM) {
		if (graph_has_runs(&merge->graph))
			merge->samples = evidence_add(merge->samples, profile_evidence(profile));
		compatibility_check(&merge->compatibility, &profile->meta, &merge->graph, source);
		return sum_add(&merge->sum, &merge->result, profile, &merge->graph, weight,
			       add_header(merge, &profile->meta, &merge->graph), error);
	}
	add_to_consensus(merge, profile, weight, source);
	return true;
}

bool merge_finish(struct merge *merge, struct error *error)
{
	struct meta *meta = &merge->result.meta;

	add_recordings(merge);
	if (!merge->inputs)
		return fail(error, "no profile to merge: the list is empty");
	if (!merge->weighted_inputs)
		return fail(error, "nothing to merge: every input has weight 0 (%zu read)",
			    merge->inputs);
	if (merge->mode == MERGE_SUM) {
		merge->runs = sum_finish(&merge->sum, &merge->result);
	} else {
		consensus_finish(&merge->consensus, &merge->result);
		meta_set_string(meta, "offsets", "none");
		meta_remove(meta, "coverage");
		meta_remove(meta, "lines");
	}
	meta_remove(meta, "weight");
	meta_remove(meta, "samples");
	if (merge->mode == MERGE_SUM && merge->runs && merge->samples != EVIDENCE_EXACT)
		meta_set_count(meta, "samples", merge->samples);
	if (merge->runs)
		meta_set_count(meta, "runs", merge->runs);
	/* The claim of a profile from exported symbols is void, but would outlast its mark. */
	if (merge->runs && (!merge->incomplete || meta_complete(meta)))
		meta_set_complete(meta, !merge->incomplete);
	return true;
}

void merge_release(struct merge *merge)
{
	for (size_t i = 0; i < merge->recording_count; i++)
		joined_pieces_release(&merge->recordings[i]);
	free(merge->recordings);
	by_name_release(&merge->recording_places);
	overlaps_release(&merge->overlaps);
	consensus_release(&merge->consensus);
	compatibility_release(&merge->compatibility);
	sum_release(&merge->sum);
	graph_release(&merge->graph);
	profile_release(&merge->result);
}
