/* Calls that have a cost but no count: pprof only samples, and writes calls=0 for them all. */
#ifndef IMPORT_CALLGRIND_UNCOUNTED_CALLS_H
#define IMPORT_CALLGRIND_UNCOUNTED_CALLS_H

#include "import/common/name-counts.h"

/* caller is a position in name_counts. module is the callee's, or NONE if no line gave it. */
void uncounted_add(struct map *uncounted, uint32_t caller, name_id module, name_id callee,
		   uint64_t cost);
/*
 * Adds the edges once counts has all its functions. If it has no counted call, each weighs
 * its cost and the result is true; otherwise each is one call.
 */
bool uncounted_resolve(const struct map *uncounted, struct name_counts *counts);

#endif
