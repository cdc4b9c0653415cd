/* Exact counts, from how often callgrind saw each instruction run. */
#ifndef IMPORT_CALLGRIND_INSTRUCTIONS_H
#define IMPORT_CALLGRIND_INSTRUCTIONS_H

#include "import/callgrind/callgrind.h"
#include "import/common/execution-counts.h"

/* Into zeroed counts. If the run is complete, the rest of each function that ran gets 0. */
void callgrind_count_instructions(struct execution_counts *counts,
				  const struct callgrind_addresses *addresses, bool complete,
				  const struct binary *binary);

#endif
