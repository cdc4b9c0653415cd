/* Shares and counts are scaled, but a size is any number, so one claim could set the mean. */
#ifndef DB_SIZES_H
#define DB_SIZES_H

#include "db/ballot.h"

/*
 * Lowers each size in the consensus of a weighed ballot to at most four times the weighted median
 * of the claims, that median being rounded down to a power of two.
 */
bool sizes_restrain(struct profile *consensus, struct ballot *ballot, struct error *error);

#endif
