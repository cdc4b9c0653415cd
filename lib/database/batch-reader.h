/*
 * Reading a branch. Every job is one pipeline, however many files there are:
 *
 *	profiledb-helper request ... | git cat-file --batch | profiledb-helper JOB ...
 *
 * Both ends walk the same listing and so agree on which files come, and in what order.
 */
#ifndef DATABASE_BATCH_READER_H
#define DATABASE_BATCH_READER_H

#include "database/listing.h"
#include "database/policy.h"
#include "profile/profile.h"

struct reader {
	struct listing listing;
	struct policy policy;
	struct input *blobs;
	bool of_consensus; /* the listing is of that branch, and not of submissions */
	bool of_changes;   /* it has only what some commits added or changed */
	bool without_profiles;
	bool quiet;	    /* faults are counted and not named */
	size_t faults;	    /* in what is stored; each is named as it is found */
	struct error error; /* a failure of the system, which ends the reading */
};

/* The files of an item that are fit to be read, in the order in which they come. */
struct contents {
	const struct entry *text; /* metadata.json, or a file at the top */
	const struct entry *profile;
};

void reader_fault(struct reader *reader, const char *format, ...) PRINTF_LIKE(2, 3);
/* Takes over an error, as a fault or as a failure of the system, and returns false. */
bool reader_take_error(struct reader *reader, struct error *error);
/* The next blob, which must be the entry's, as an input that lasts until the next; or NULL. */
struct input *reader_open(struct reader *reader, const struct entry *entry);
void reader_release(struct reader *reader);

#endif
