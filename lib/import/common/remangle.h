/*
 * For the converters that know names and no addresses: from what a profiler printed back to
 * linker symbols. Their profiles have no inlined frames, and every offset is 0.
 */
#ifndef IMPORT_COMMON_REMANGLE_H
#define IMPORT_COMMON_REMANGLE_H

#include "binary/binary.h"
#include "profile/profile.h"

/*
 * Adds a call that was seen, or with count 0 a static one. A jump between a function and its
 * cold part is no call, but shows that the part ran.
 */
void profile_add_named_call(struct profile *profile, name_id caller, name_id callee,
			    uint64_t count);

/*
 * Renames each function to the binary's preferred symbol for it (import/common/name-lookup.h), and
 * sets sizes. Where several functions print alike, all are taken to have run and share the cost
 * evenly, and the largest gets the calls. Names that the binary lacks are dropped with one
 * warning, unless it is stripped. Fails if it has none of them.
 */
bool profile_remangle(struct profile *profile, const struct binary *binary, const char *input,
		      struct error *error);

struct naming {
	const char *input;  /* for messages */
	const char *binary; /* the argument of --binary, or NULL */
	const char *module; /* what the input calls the binary; NULL if it does not say */
	const char *advice; /* how to get mangled names: "run perf script with --no-demangle" */
};

/* Whether --binary gave a file to open, and not just a module's name. */
bool naming_has_file(const struct naming *naming);

/*
 * A converter's last step. With a file, remangles and describes the binary in the header.
 * Without, removes @plt and @VERSION, sets the binary key, and warns if names are demangled.
 */
bool profile_finish_names(struct profile *profile, const struct naming *naming,
			  struct error *error);

#endif
