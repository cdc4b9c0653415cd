/* profiledb status: what each binary has, how well it is served, and what it needs. */
#ifndef REPORT_DATABASE_STATUS_H
#define REPORT_DATABASE_STATUS_H

#include "database/annotations.h"
#include "database/submission-set.h"

/*
 * Reports on every binary that the set has yet to read. A submission's age is annotated as a number
 * of days, and then "+" if it may be more. A failure is left in the set's reader.
 */
void database_status_write(struct submission_set *set, const struct annotations *ages, bool as_json,
			   FILE *stream);

#endif
