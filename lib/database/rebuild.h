/*
 * The consensus of stored submissions, for prof-merge --git. Faulty submissions are named and
 * skipped. Directories that are synonyms (series.h) count as one binary. A failure is left in the
 * reader.
 */
#ifndef DATABASE_REBUILD_H
#define DATABASE_REBUILD_H

#include "database/batch-reader.h"

/* Reads a listing and starts git. If policy is NULL, the listing's own holds, or the defaults. */
bool rebuild_open(struct batch_reader *reader, const char *listing, const struct policy *policy);
/*
 * For a listing of one binary. The output is a path as output_open takes it. With lines, here and
 * below, the consensus is that for compilers.
 */
void rebuild_one(struct batch_reader *reader, bool lines, FILE *spool, const char *output);
/*
 * Writes DIRECTORY/PACKAGE-VERSION/BINARY/consensus.profdata or lines.profdata for each binary, and
 * a line to results: that file, or "-" if there is none, then a tab and PACKAGE-VERSION/BINARY.
 */
void rebuild_all(struct batch_reader *reader, bool lines, FILE *spool, const char *directory,
		 FILE *results);

#endif
