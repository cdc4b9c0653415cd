/* The submissions of one binary and its synonyms, of which any part can be merged. */
#ifndef DATABASE_SUBMISSION_SET_H
#define DATABASE_SUBMISSION_SET_H

#include "base/string-list.h"
#include "database/batch-reader.h"

enum submission_state {
	SUBMISSION_VOTING,
	SUBMISSION_WITHDRAWN,
	SUBMISSION_UNRESOLVED,
	SUBMISSION_FAULTY,
	SUBMISSION_STATES
};

struct submission {
	const char *path; /* borrowed from the listing */
	enum submission_state state;
	struct meta meta;
	size_t vote; /* if it is voting, its place among the votes */
};

struct submission_set {
	struct batch_reader *reader; /* borrowed, from rebuild_open; failures are left in it */
	FILE *spool;		     /* borrowed */
	struct item item;	     /* the first of the next binary, if there is more */
	bool more;

	struct string_list binaries; /* PACKAGE-VERSION/BINARY of each synonym */
	struct submission *items;
	size_t count, capacity;
	struct names names;
	struct votes votes; /* as they were submitted: no rule of voting has touched them */
};

void submission_set_init(struct submission_set *set, struct batch_reader *reader, FILE *spool);
/* Replaces the contents with the listing's next binary. False at the end, or on a failure. */
bool submission_set_next(struct submission_set *set);
/*
 * Initialises votes with those of the voting submissions whose group, by place, is not that one;
 * with all, if groups is NULL. They share the spool, so release them before asking again.
 */
void submission_set_votes_outside(const struct submission_set *set, const size_t *groups,
				  size_t group, struct votes *votes);
/* The graph of a voting submission, as votes_load gives it. */
const struct graph *submission_set_load(struct submission_set *set, size_t place);
void submission_set_release(struct submission_set *set);

#endif
