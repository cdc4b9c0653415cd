/* Estimating how often each basic block ran, from samples, runs of branches and coverage. */
#ifndef IMPORT_COMMON_COUNT_ESTIMATE_H
#define IMPORT_COMMON_COUNT_ESTIMATE_H

#include "import/common/execution-counts.h"

/*
 * Into zeroed counts. They are on a scale at which an instruction takes one unit of the samples'
 * cost, and a block that ran has at least 1. The covered blocks rise; if there are none, blocks
 * are sought in the code. The binary may be a debug file, which has no code.
 */
void counts_estimate(struct execution_counts *counts, const struct address_counts *samples,
		     const struct covered_block *covered, size_t covered_count,
		     const struct binary *binary);

#endif
