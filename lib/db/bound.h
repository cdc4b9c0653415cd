/* Keeping a consensus within the policy's limits, at the cost of what has the least support. */
#ifndef DB_BOUND_H
#define DB_BOUND_H

#include "db/ballot.h"

/* Cuts down the consensus of a weighed ballot, if it is too large. It may be left empty. */
bool bound_consensus(struct profile *consensus, struct ballot *ballot, const struct policy *policy,
		     struct error *error);

#endif
