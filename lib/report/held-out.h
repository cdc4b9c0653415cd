/* Scoring each submission of a binary by a consensus in which it had no part. */
#ifndef REPORT_HELD_OUT_H
#define REPORT_HELD_OUT_H

#include "database/submission-set.h"
#include "report/score.h"

/* The most merges that one binary costs. With more submissions, several are left out at once. */
enum {
	HELD_OUT_FOLDS = 8
};

/*
 * A score for each submission, for the caller to free. It is zeroed for one that does not vote, and
 * for all if they are copies of one. A failure is left in the set's reader.
 */
struct score *held_out_scores(struct submission_set *set);

#endif
