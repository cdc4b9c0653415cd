/* Many profiles to one, holding one input at a time. */
#ifndef MERGE_MERGE_H
#define MERGE_MERGE_H

#include "merge/compatibility.h"
#include "merge/consensus.h"
#include "merge/misfits.h"
#include "merge/pieces.h"
#include "merge/sum.h"

enum merge_mode {
	MERGE_CONSENSUS,
	MERGE_SUM,
};

struct merge {
	enum merge_mode mode;
	struct profile result; /* whole after merge_finish */
	struct consensus consensus;
	struct overlaps overlaps;
	/* Recordings that come in pieces join the consensus at the end. */
	struct joined_pieces *recordings;
	size_t recording_count, recording_capacity;
	struct by_name recording_places;
	struct sum sum;
	struct compatibility compatibility;
	size_t inputs, weighted_inputs; /* all, and those that weigh anything */
	uint64_t runs, samples;
	bool incomplete;
	struct graph graph; /* of the current input */
};

void merge_init(struct merge *merge, enum merge_mode mode, struct names *names);
/*
 * The profile has the merge's name table, and the weight is in thousandths.
 * Warnings name the source; the error has no place.
 */
bool merge_add(struct merge *merge, const struct profile *profile, uint64_t weight,
	       const char *source, struct error *error);
/* For a consensus: an input that is flat already, and is taken as a whole recording. */
void merge_add_graph(struct merge *merge, const struct consensus_input *input);
/* Afterwards, misfits.h can tell from the overlaps which inputs of a consensus fit no other. */
bool merge_finish(struct merge *merge, struct error *error);
void merge_release(struct merge *merge);

#endif
