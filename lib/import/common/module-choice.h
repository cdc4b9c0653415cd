/* Input that covers several binaries: choosing one, listing them, and saving them all. */
#ifndef IMPORT_COMMON_MODULE_CHOICE_H
#define IMPORT_COMMON_MODULE_CHOICE_H

#include "profile/profile.h"

/* A view that the converter fills in; it owns nothing. */
struct module_share {
	const char *path; /* or just a name, if the input has no more */
	uint64_t cost;
	void *module;	    /* the converter's own */
	uint64_t sightings; /* on stacks, to break ties; or 0 */
};

/* False for the kernel, [vdso], [unknown] and JIT code, none of which a link could order. */
bool module_is_orderable(const char *path);
/* Whether the argument of --binary, a basename or a path, means this module. */
bool module_matches(const char *path, const char *wanted);

/* The following functions sort the shares, busiest first. */

/*
 * The wanted module; with NULL the busiest orderable one, with a line on standard error if there
 * was a choice. Failing, it lists what the named input does have.
 */
const struct module_share *modules_choose(struct module_share *shares, size_t count,
					  const char *wanted, const char *input,
					  struct error *error);
/* Writes a line for each module: percentage, cost and path. A NULL path is standard output. */
bool modules_list(struct module_share *shares, size_t count, const char *path, struct error *error);

/* Fills in an empty profile, or returns false to skip the module. */
typedef bool module_converter(void *context, const struct module_share *share,
			      struct profile *profile);
/*
 * Saves each module's profile as DIRECTORY/BINARY.profdata, making the directory and numbering
 * namesakes. *saved is the number of files written.
 */
bool modules_save_all(struct module_share *shares, size_t count, module_converter *convert,
		      void *context, const char *directory, size_t *saved, struct error *error);

#endif
