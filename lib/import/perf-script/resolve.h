/* From the frames that perf script printed to the functions of one module. */
#ifndef IMPORT_PERF_SCRIPT_RESOLVE_H
#define IMPORT_PERF_SCRIPT_RESOLVE_H

#include "import/perf-script/frame-counts.h"

/* Adds the module's counts under the names as printed. Returns the cost that had no name. */
uint64_t resolve_by_name(const struct frame_counts *counts, const struct module *module,
			 struct profile *profile);

/*
 * Fills the opened module's address counts as perf.data would have, and sets *unplaced to the cost
 * that has no address in it. False, changing nothing, unless the addresses fit its symbols.
 */
bool resolve_by_address(const struct frame_counts *counts, struct module *module,
			uint64_t *unplaced);

#endif
