/* Checking the items of a listing. Each submission gets a line on the stream. */
#ifndef DATABASE_CHECK_H
#define DATABASE_CHECK_H

#include "database/batch-reader.h"

/*
 * Reports every fault, and prints paths as a sign of progress. Unless submitter is NULL, it is
 * the one that every submission must name; "" is nobody.
 */
void check_items(struct batch_reader *reader, const char *submitter, FILE *stream);
/* The lines of profiledb list. */
void check_and_list_items(struct batch_reader *reader, FILE *stream);

#endif
