/* How alike two profiles are, whatever their units. */
#ifndef REPORT_COMPARE_H
#define REPORT_COMPARE_H

#include "report/hot-functions.h"
#include "report/table.h"

/* The two share one table of names. */
void report_comparison(struct sheet *sheet, const struct heat *this, const struct heat *other);

#endif
