/* profiledb status --against: whether a consensus serves its users clearly worse than before. */
#ifndef REPORT_REGRESSION_H
#define REPORT_REGRESSION_H

#include "database/annotations.h"
#include "database/submission-set.h"
#include "report/table.h"

/*
 * Adds a row for each binary that the set has yet to read, if its consensus changed, and adds the
 * names of those that are worse to the list. Such a PACKAGE-VERSION/BINARY is annotated with two
 * git objects and a space between: its earlier consensus, and its present one or "-". A submission
 * has an annotation if it was added or edited between the two. A failure is left in the set's
 * reader.
 */
void regression_check(struct table *table, struct submission_set *set,
		      const struct annotations *changes, struct string_list *worse);

#endif
