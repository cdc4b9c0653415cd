/* The consensus for compilers: how often each source line runs. prof-merge(1) states the rules. */
#ifndef MERGE_LINE_CONSENSUS_H
#define MERGE_LINE_CONSENSUS_H

#include "merge/line-votes.h"
#include "merge/voting.h"

/* What a command says of a result without functions. */
#define LINES_LEFT_NOTHING                                                                         \
	"no consensus of lines: no valid profile with true lines weighs anything and fits the "    \
	"limits"

/*
 * Fills an empty profile that has the votes' name table, or leaves it without functions. Without
 * limits, each vote has the weight that it claims, and copies count again.
 */
bool line_consensus_make(struct profile *result, struct line_votes *lines,
			 const struct voting_limits *limits, struct error *error);

#endif
