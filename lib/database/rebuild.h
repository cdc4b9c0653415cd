/*
 * The consensus of stored submissions, for prof-merge --git. Faulty submissions are named and
 * skipped. Directories that are synonyms (series.h) count as one binary. A failure is left in the
 * reader.
 */
#ifndef DATABASE_REBUILD_H
#define DATABASE_REBUILD_H

#include "database/batch-reader.h"

enum rebuild_kind {
	REBUILD_CONSENSUS,
	REBUILD_LINES, /* the consensus for compilers */
	REBUILD_BOTH,
};

/* Reads a listing and starts git. If policy is NULL, the listing's own holds, or the defaults. */
bool rebuild_open(struct batch_reader *reader, const char *listing, const struct policy *policy);
/* For a listing of one binary, and one kind. The output is a path as output_open takes it. */
void rebuild_one(struct batch_reader *reader, enum rebuild_kind kind, FILE *spool,
		 const char *output);
/*
 * Writes consensus.profdata, lines.profdata or both in DIRECTORY/PACKAGE-VERSION/BINARY for each
 * binary, and a line to results: the first of those, or "-" if there is no such consensus, then a
 * tab and PACKAGE-VERSION/BINARY.
 */
void rebuild_all(struct batch_reader *reader, enum rebuild_kind kind, FILE *spool,
		 const char *directory, FILE *results);

#endif
