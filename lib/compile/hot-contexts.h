/*
 * clang inlines a context of the profile only if it is hot, and otherwise takes the call for one
 * that never ran. Where the function itself has the same counts, such a context is better left out.
 */
#ifndef COMPILE_HOT_CONTEXTS_H
#define COMPILE_HOT_CONTEXTS_H

#include "profile/profile.h"

/* Copies a profile whose totals are added up into an empty one, less those contexts. */
void hot_contexts_copy(struct profile *to, const struct profile *from);

#endif
