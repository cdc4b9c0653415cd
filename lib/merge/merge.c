#include "merge/merge.h"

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

void merge_add_graph(struct merge *merge, const struct meta *meta, const struct graph *graph,
		     uint64_t weight)
{
	add_header(merge, meta, graph);
	consensus_add(&merge->consensus, graph, weight, meta_complete(meta));
}

bool merge_add(struct merge *merge, const struct profile *profile, uint64_t weight,
	       const char *source, struct error *error)
{
	if (!weight) {
		merge->inputs++;
		return true;
	}
	graph_flatten(&merge->graph, profile);
	if (graph_has_runs(&merge->graph))
		merge->samples = evidence_add(merge->samples, profile_evidence(profile));
	if (merge->mode == MERGE_SUM) {
		compatibility_check(&merge->compatibility, &profile->meta, &merge->graph, source);
		return sum_add(&merge->sum, &merge->result, profile, &merge->graph, weight,
			       add_header(merge, &profile->meta, &merge->graph), error);
	}
	merge_add_graph(merge, &profile->meta, &merge->graph, weight);
	return true;
}

bool merge_finish(struct merge *merge, struct error *error)
{
	struct meta *meta = &merge->result.meta;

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
	consensus_release(&merge->consensus);
	compatibility_release(&merge->compatibility);
	sum_release(&merge->sum);
	graph_release(&merge->graph);
	profile_release(&merge->result);
}
