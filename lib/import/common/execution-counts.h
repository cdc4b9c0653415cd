/* From how often code ran to a profile whose lines hold counts, as compilers expect. */
#ifndef IMPORT_COMMON_EXECUTION_COUNTS_H
#define IMPORT_COMMON_EXECUTION_COUNTS_H

#include "import/common/address-counts.h"

enum {
	/* The mean length of an instruction, for code that is not decoded. */
	INSTRUCTION_BYTES = 4
};

/* Starts zeroed. */
struct execution_counts {
	struct covered_block *blocks; /* with their counts; they rise, and do not overlap */
	size_t block_count, block_capacity;
	struct map calls; /* site, target: on the scale of the blocks */
	bool exact_calls; /* they give HEAD; otherwise a function's first block does */
};

void execution_counts_add_block(struct execution_counts *counts, struct covered_block block);
/* Adds the blocks and sorts all. Each address of costs that is in none gets a block of one byte. */
void execution_counts_add_blocks(struct execution_counts *counts,
				 const struct covered_block *blocks, size_t count,
				 const struct map *costs);
/*
 * Takes the place of address_counts_to_profile and block_coverage_to_profile. As in llvm-profgen,
 * a line gets the largest count among its instructions, and a TOTAL is their sum.
 */
void execution_counts_to_profile(const struct execution_counts *counts, const struct binary *binary,
				 struct profile *profile);
void execution_counts_release(struct execution_counts *counts);

#endif
