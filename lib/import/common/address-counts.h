/*
 * Counts by address in one binary, for the converters that know addresses, and the step from
 * there to a profile. Memory follows the number of distinct addresses. Starts zeroed.
 */
#ifndef IMPORT_COMMON_ADDRESS_COUNTS_H
#define IMPORT_COMMON_ADDRESS_COUNTS_H

#include "base/pair-map.h"
#include "import/common/function-facts.h"

struct address_counts {
	struct map costs; /* address, 0 */
	struct map calls; /* site, target */
	/* From runs of taken branches, for import/common/count-estimate.h; on any one scale. */
	struct map ranges;	 /* the first and the last instruction between two branches */
	struct map traced_calls; /* site, target or 0 if that is elsewhere; unless calls has them */
};

static inline void address_counts_add_cost(struct address_counts *counts, uint64_t address,
					   uint64_t count)
{
	map_add(&counts->costs, address, 0, count);
}

/*
 * The site is inside the call instruction, so not a return address; the target is anywhere in
 * the callee. Count 0 is a static edge.
 */
static inline void address_counts_add_call(struct address_counts *counts, uint64_t site,
					   uint64_t target, uint64_t count)
{
	map_add(&counts->calls, site, target, count);
}

/* The counts that fell in no function. A call from none still adds to its callee's HEAD. */
struct unattributed_counts {
	uint64_t cost, calls;
};

/*
 * Adds the counts to the profile. With lines, and debug information to give them, it has true
 * offsets and inlined frames; the offsets key says which it got, and symbols if some are missing.
 * Every function of the profile gets its size, so add any others first. With lines, the inlined
 * functions at the addresses are listed too.
 */
struct unattributed_counts address_counts_to_profile(const struct address_counts *counts,
						     const struct binary *binary, bool lines,
						     struct profile *profile);
void address_counts_release(struct address_counts *counts);

#endif
