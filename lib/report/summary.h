/* What is in a profile. */
#ifndef REPORT_SUMMARY_H
#define REPORT_SUMMARY_H

#include "report/hot-functions.h"
#include "report/table.h"

/* Its metadata, totals, code by the share of runs that need it, and hottest functions. */
void report_summary(struct sheet *sheet, const struct heat *heat);
/* One function, its callers and its callees. */
void report_function(struct sheet *sheet, const struct heat *heat, node_id function);

#endif
