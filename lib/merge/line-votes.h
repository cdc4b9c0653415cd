/* The inputs of a consensus for compilers. Their lines wait in the votes' file. */
#ifndef MERGE_LINE_VOTES_H
#define MERGE_LINE_VOTES_H

#include "merge/line-table.h"
#include "merge/votes.h"

struct line_votes {
	struct votes votes;
	struct line_table table;
	size_t without_lines; /* the profiles that were passed over for that */
};

void line_votes_init(struct line_votes *lines, struct names *names, FILE *spool);
/*
 * Passes over a profile that has no true lines, or no weight. If it was just added to other votes
 * with the same spool, shared names those, or else is NULL. They must be merged before the lines.
 */
bool line_votes_add(struct line_votes *lines, const struct profile *profile, struct votes *shared,
		    struct error *error);
/* Makes one vote of the pieces of each recording. */
bool line_votes_join_pieces(struct line_votes *lines, struct error *error);
/* Makes a vote's counts those of the table. */
bool line_votes_load(struct line_votes *lines, const struct vote *vote, struct error *error);
void line_votes_release(struct line_votes *lines);

#endif
