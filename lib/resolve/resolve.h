/* From an unresolved profile to an ordinary one. */
#ifndef RESOLVE_RESOLVE_H
#define RESOLVE_RESOLVE_H

#include "profile/profile.h"
#include "resolve/find-symbols.h"

/* Both fill an empty profile, whose lines hold counts if those are asked for or were recorded. The
 * caller adds the unresolved profile's file to an error. */
bool resolve_profile(struct profile *profile, const struct profile *unresolved,
		     const struct symbol_places *places, bool counts, struct error *error);
/* The binary has the profile's build-id, and symbols. */
bool resolve_with_binary(struct profile *profile, const struct profile *unresolved,
			 const struct binary *binary, bool counts, struct error *error);

#endif
