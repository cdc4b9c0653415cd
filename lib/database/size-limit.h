/* Keeping a consensus within the policy's limits, at the cost of what has the least support. */
#ifndef DATABASE_SIZE_LIMIT_H
#define DATABASE_SIZE_LIMIT_H

#include "database/weights.h"

/* Cuts down the consensus of a weighed ballot, if it is too large. It may be left empty. */
bool limit_consensus_size(struct profile *consensus, struct weights *weights,
			  const struct policy *policy, struct error *error);

#endif
