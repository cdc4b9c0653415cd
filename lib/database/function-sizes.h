/* Shares and counts are scaled, but a size is any number, so one claim could set the mean. */
#ifndef DATABASE_FUNCTION_SIZES_H
#define DATABASE_FUNCTION_SIZES_H

#include "database/weights.h"

/*
 * Lowers each size in the consensus of a weighed ballot to at most four times the weighted median
 * of the claims, that median being rounded down to a power of two.
 */
bool cap_function_sizes(struct profile *consensus, struct weights *weights, struct error *error);

#endif
