/* Listing in a profile the functions that ran as code inlined into others. */
#ifndef IMPORT_COMMON_INLINED_FUNCTIONS_H
#define IMPORT_COMMON_INLINED_FUNCTIONS_H

#include "binary/inlined-instances.h"
#include "import/common/block-coverage.h"

/*
 * Lists each function that has an inlined copy in a block that ran, with a call from the function
 * around that copy. Blocks whose first is NONE come from a profiler's counts, and then a function
 * that also ran by itself is left as that profiler measured it.
 */
void profile_add_inlined_functions(struct profile *profile, const struct binary *binary,
				   struct inline_reader *reader, const struct covered_block *blocks,
				   size_t count);

#endif
