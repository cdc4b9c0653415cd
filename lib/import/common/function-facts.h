/* Recording in a profile that a function was entered, or that it ran. */
#ifndef IMPORT_COMMON_FUNCTION_FACTS_H
#define IMPORT_COMMON_FUNCTION_FACTS_H

#include "binary/binary.h"
#include "import/common/block-coverage.h"
#include "profile/profile.h"

/* Interns the symbol's name in the profile. */
name_id profile_name_of(struct profile *profile, const struct symbol *function);
/*
 * Adds calls as profile_add_call does, with two exceptions. If the caller is NONE, only the
 * callee's HEAD grows. If the callee is a cold part, which is reached by a jump and not by a call,
 * it is only marked as run.
 */
void profile_add_entries(struct profile *profile, frame_id caller, struct location site,
			 name_id callee, uint64_t count);
/* Sets the function's share of runs to 1, unless it already has a share. */
void profile_mark_as_run(struct profile *profile, name_id function);
/* Of static functions that share a name, this keeps the one that ran most, then the earliest. */
void profile_add_coverage(struct profile *profile, frame_id function, uint32_t ran, uint32_t first);
/*
 * The same for the functions that hold the blocks. That finds those which were entered in the
 * middle, as a cold part often is. The blocks rise by address.
 */
void profile_add_block_functions(struct profile *profile, const struct binary *binary,
				 const struct covered_block *blocks, size_t count);
/*
 * Removes the mark of profile_mark_as_run from each function that has a count, since the count
 * already shows that it ran. address_counts_to_profile and profile_finish_names call this.
 */
void profile_omit_implied_ran(struct profile *profile);

#endif
