/*
 * The unresolved form of a profile, which profdata(5) specifies: addresses in the place of names,
 * and bytes in the place of lines.
 */
#ifndef RESOLVE_UNRESOLVED_H
#define RESOLVE_UNRESOLVED_H

#include "import/common/execution-counts.h"

/*
 * For writing. The binary's functions need no true names.
 */

/* Finds or adds the entry of the function that holds the address, or else one for the address. */
frame_id unresolved_entry(struct profile *profile, const struct binary *binary, uint64_t address);
/* Adds the counts, and marks the profile as unresolved. */
void unresolved_add_counts(struct profile *profile, const struct binary *binary,
			   const struct address_counts *counts);
/* In the place of unresolved_add_counts and unresolved_add_blocks. */
void unresolved_add_executions(struct profile *profile, const struct binary *binary,
			       const struct execution_counts *counts);
/* Once for a profile, after its entries have their ran and first. The blocks rise by address. */
void unresolved_add_blocks(struct profile *profile, const struct binary *binary,
			   const struct covered_block *blocks, size_t count);

/*
 * For reading.
 */

struct entered_function {
	uint64_t address;
	uint32_t ran, first, among; /* as in struct facts */
};

/* Starts zeroed. Every address in it is in the binary's code. */
struct unresolved {
	struct address_counts counts;
	struct entered_function *functions;
	struct covered_block *blocks; /* they rise by address, and do not overlap */
	size_t function_count, function_capacity, block_count, block_capacity;
};

/* Checks a stranger's profile against the binary. The caller adds the file to an error. */
bool unresolved_parse(struct unresolved *unresolved, const struct profile *profile,
		      const struct binary *binary, struct error *error);
/* Into zeroed counts, if the profile that was parsed is from unresolved_add_executions. */
bool unresolved_get_executions(const struct unresolved *unresolved, const struct meta *meta,
			       struct execution_counts *counts);
void unresolved_release(struct unresolved *unresolved);

#endif
