/* The rules that keep any one submitter from taking over a consensus. prof-merge(1) states them. */
#ifndef MERGE_VOTING_H
#define MERGE_VOTING_H

#include "config.h"
#include "merge/merge.h"
#include "merge/votes.h"

/*
 * A stored consensus by another merger is rebuilt. Raise the revision for any change, between
 * releases, in what the same submissions give.
 */
#define MERGER_REVISION "6"
#define MERGER_VERSION PROFILEDB_VERSION "/" MERGER_REVISION

/* What a command says of a result without functions. */
#define VOTING_LEFT_NOTHING "no consensus: no valid profile weighs anything and fits the limits"

struct voting_limits {
	uint64_t max_weight, max_submitter_weight; /* in thousandths */
	uint64_t max_consensus_functions, max_consensus_edges, max_consensus_bytes;
	uint64_t max_lines_bytes;
};

/*
 * Joins pieces, caps weights and drops copies. The votes that remain all weigh something, and those
 * of one submitter are together.
 */
bool voting_settle_weights(struct votes *votes, const struct voting_limits *limits,
			   struct error *error);
/*
 * Makes the consensus of the votes, in a merge that has had no input. The result is left without
 * functions if no vote weighs anything, or nothing fits the limits.
 */
bool voting_merge(struct merge *merge, struct votes *votes, const struct voting_limits *limits,
		  struct error *error);

#endif
