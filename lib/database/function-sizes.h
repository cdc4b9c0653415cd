/* Shares and counts are scaled, but a size is any number, so one claim could set the mean. */
#ifndef DATABASE_FUNCTION_SIZES_H
#define DATABASE_FUNCTION_SIZES_H

#include "database/weights.h"

/*
 * Lowers each size in the consensus of a weighed ballot to at most four times the weighted median
 * of the claims, that median being rounded down to a power of two.
 */
bool sizes_restrain(struct profile *consensus, struct ballot *ballot, struct error *error);

#endif
