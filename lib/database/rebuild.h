/* Making the consensus of each binary in a listing. */
#ifndef DATABASE_REBUILD_H
#define DATABASE_REBUILD_H

#include "config.h"
#include "database/batch-reader.h"

/*
 * A consensus by another merger is rebuilt. The revision is for any change, between releases, in
 * what the same submissions give.
 */
#define MERGER_REVISION "2"
#define MERGER_VERSION PROFILEDB_VERSION "/" MERGER_REVISION

/*
 * Writes the files PREFIX.N, and for each binary a line to results: its file, or "-" if it has no
 * consensus, then a tab and PACKAGE-VERSION/BINARY. Faulty submissions are named and skipped.
 */
void db_rebuild(struct reader *reader, const char *prefix, FILE *results);

/*
 * The same from the joined output of `profiledb consensus --job`. Each line also gets a tab and
 * the commit that the jobs read.
 */
bool db_unpack(struct input *input, const char *prefix, FILE *results, struct error *error);

#endif
