/*
 * Reading the files of a listing through one `git cat-file --batch`, however many there are.
 * Git is asked in advance for every file that tree_check_item finds fit to be read, so a caller
 * must go through the items in order, and open all of those.
 */
#ifndef DATABASE_BATCH_READER_H
#define DATABASE_BATCH_READER_H

#include "database/listing.h"
#include "database/policy.h"
#include "profile/profile.h"

struct batch_reader {
	struct listing listing;
	struct policy policy;
	struct input *blobs;
	pid_t git;	   /* which writes them; 0 if none was started */
	bool of_consensus; /* the listing is of that branch or of lines, and not of submissions */
	bool of_lines;
	bool of_changes; /* it has only what some commits added or changed */
	bool without_profiles;
	bool skips_repeats; /* a profile that several paths name is read only at the first */
	bool quiet;	    /* faults are neither counted nor named */
	size_t faults;	    /* in what is stored; each is named as it is found */
	struct error error; /* a failure of the system, which ends the reading */
};

/* The files of an item that are fit to be read, in the order in which they come. */
struct contents {
	const struct entry *text; /* metadata.json, or a file at the top */
	const struct entry *profile;
};

/* Writes the objects to ask git for, one to a line. */
void batch_reader_write_requests(struct batch_reader *reader, FILE *stream);
/* Starts git in the current directory, once the listing and the policy are set. */
bool batch_reader_start(struct batch_reader *reader);
void batch_reader_fault(struct batch_reader *reader, const char *format, ...) PRINTF_LIKE(2, 3);
/* Takes over an error, as a fault or as a failure of the system, and returns false. */
bool batch_reader_take_error(struct batch_reader *reader, struct error *error);
/* The next blob, which must be the entry's, as an input that lasts until the next; or NULL. */
struct input *batch_reader_open(struct batch_reader *reader, const struct entry *entry);
/* Passes on any failure of the system, and releases the reader. */
void batch_reader_finish(struct batch_reader *reader, struct error *error);

#endif
