/*
 * Running below ccache, which then takes prof-cc for the compiler and sees neither the real one nor
 * the profile. What it does hash is the output of -E.
 */
#ifndef COMPILE_CCACHE_H
#define COMPILE_CCACHE_H

#include "base/diag.h"
#include "base/string-list.h"

/*
 * Appends a hash of the compiler, our flags and the profile to the output of -E, which is NULL for
 * standard output. The profile is a descriptor, and is read only if there are flags.
 */
bool ccache_add_key(const char *output, const char *compiler, const struct string_list *flags,
		    int profile, struct error *error);

#endif
