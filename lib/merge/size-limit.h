/* Keeping a consensus within limits, by dropping what the fewest votes support. */
#ifndef MERGE_SIZE_LIMIT_H
#define MERGE_SIZE_LIMIT_H

#include "merge/voting.h"

/* Each submitter's votes must be together. The consensus may be left empty. */
bool size_limit_apply(struct profile *consensus, struct votes *votes,
		      const struct voting_limits *limits, struct error *error);

#endif
