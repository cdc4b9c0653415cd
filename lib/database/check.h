/* The jobs that go through a listing item by item. Each prints a line for each to the stream. */
#ifndef DATABASE_CHECK_H
#define DATABASE_CHECK_H

#include "database/batch-reader.h"

/* The objects to ask git for. */
void db_request(struct reader *reader, FILE *stream);
/*
 * Reports every fault, and prints paths as a sign of progress. Unless submitter is NULL, it is
 * the one that every submission must name; "" is nobody.
 */
void db_check(struct reader *reader, const char *submitter, FILE *stream);
/* Path, weight, architecture and submitter, between tabs; "-" for what is unknown. */
void db_list(struct reader *reader, FILE *stream);

#endif
