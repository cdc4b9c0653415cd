/* Finding where in a binary the addresses of perf script text are, and whether to believe it. */
#ifndef IMPORT_PERF_SCRIPT_ADDRESS_TRANSLATION_H
#define IMPORT_PERF_SCRIPT_ADDRESS_TRANSLATION_H

#include "import/perf-script/frame-counts.h"

/*
 * Maps each of the points, as far as it can, to its link-time address. False if the names and
 * offsets beside them show that this is another build, or if too few can be placed.
 */
bool translate_addresses(const struct frame_counts *counts, struct group points,
			 const struct binary *binary, struct map *addresses);

#endif
