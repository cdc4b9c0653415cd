/*
 * Finds the light votes that would spoil the order of what the others ran. A mean cannot contain
 * those: a little noise in first or among is enough to part neighbours.
 */
#ifndef MERGE_OUTLIERS_H
#define MERGE_OUTLIERS_H

#include "merge/votes.h"

/*
 * Sets is_outlier in votes whose weights are settled, but never in all. The room is how many
 * functions the outliers may add to the consensus of the others.
 *
 * Sets is_unchecked in a light vote that tells which runs need a function, but leaves out the
 * firsts by which it could be compared with most others.
 */
bool outliers_mark(struct votes *votes, uint64_t *room, struct error *error);
/*
 * Adds functions that only the outliers' consensus has, with no cost and so small a share of runs
 * that they are laid out last.
 */
void outliers_append(struct profile *consensus, const struct profile *outliers, uint64_t room);

#endif
