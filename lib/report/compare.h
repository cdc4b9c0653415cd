/* How alike two profiles are, whatever their units. */
#ifndef REPORT_COMPARE_H
#define REPORT_COMPARE_H

#include "report/hot-functions.h"
#include "report/table.h"

/* Adds the comparison to a report. The two profiles must share one table of names. */
void compare_profiles(struct table *table, const struct hot_functions *this,
		      const struct hot_functions *other);

#endif
