/* What is in a profile. */
#ifndef REPORT_SUMMARY_H
#define REPORT_SUMMARY_H

#include "report/hot-functions.h"
#include "report/table.h"

/* Its metadata, totals, code by the share of runs that need it, and hottest functions. */
void summary_add_profile(struct table *table, const struct hot_functions *hot);
/* One function, its callers and its callees. */
void summary_add_function(struct table *table, const struct hot_functions *hot, node_id function);

#endif
