/* What is in a profile. */
#ifndef REPORT_SUMMARY_H
#define REPORT_SUMMARY_H

#include "report/hot-functions.h"
#include "report/table.h"

/* Its metadata, totals, code by the share of runs that need it, and hottest functions. */
void report_summary(struct table *table, const struct hot_functions *heat);
/* One function, its callers and its callees. */
void report_function(struct table *table, const struct hot_functions *heat, node_id function);

#endif
