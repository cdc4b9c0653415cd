/* From the pieces of code that ran to the inlined functions and source lines that did. */
#ifndef IMPORT_COMMON_BLOCK_COVERAGE_H
#define IMPORT_COMMON_BLOCK_COVERAGE_H

#include "binary/binary.h"
#include "profile/profile.h"

/* Instructions that run together. ran and first are in millionths, on the functions' scale. */
struct covered_block {
	uint64_t address; /* at link time */
	uint32_t size;
	uint32_t ran; /* 0 if it is known not to have run */
	uint32_t first;
	uint64_t count; /* how often; only in a struct execution_counts */
};

/* The one that holds the address, among blocks that rise; or NULL. */
const struct covered_block *covered_block_at(const struct covered_block *blocks, size_t count,
					     uint64_t address);

/*
 * Adds the inlined functions that ran and, with lines, a count of at least 1 on each line that ran
 * and 0 on each that did not. The blocks rise by address, and need not cover a function. Call this
 * once the functions and their costs are in the profile.
 */
void block_coverage_to_profile(const struct covered_block *blocks, size_t count,
			       const struct binary *binary, bool lines, struct profile *profile);

#endif
