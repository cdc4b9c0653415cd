/*
 * An input that lists no inlined function is blind to them: it says nothing of a function that its
 * build inlined, beyond how often the function around that one ran.
 */
#ifndef MERGE_INLINED_SHARES_H
#define MERGE_INLINED_SHARES_H

#include "profile/profile.h"

/*
 * Raises each function's ran in a merged profile towards what share_where_visible gives for it,
 * but not past that of its most needed caller.
 */
void inlined_shares_raise(struct profile *result,
			  uint32_t (*share_where_visible)(const void *context, name_id function),
			  const void *context);

#endif
