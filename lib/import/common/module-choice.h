/* Input that covers several binaries: choosing one, listing them, and saving them all. */
#ifndef IMPORT_COMMON_MODULE_CHOICE_H
#define IMPORT_COMMON_MODULE_CHOICE_H

#include <stdio.h>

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

/* Busiest first. The next two sort as well. */
void modules_sort(struct module_share *shares, size_t count);

/*
 * The wanted module; with NULL the busiest orderable one, with a line on standard error if there
 * was a choice. Failing, it lists what the named input does have.
 */
const struct module_share *modules_choose(struct module_share *shares, size_t count,
					  const char *wanted, const char *input,
					  struct error *error);
/* A line for each: percentage, cost and path. */
void modules_list(struct module_share *shares, size_t count, FILE *stream);

/* What has been saved so far, to keep namesakes apart. Starts zeroed. */
struct saved_modules {
	struct names paths;
	struct by_name last_copies; /* for a path that was wanted again, the last number given */
};

/* Saves DIRECTORY/BINARY.profdata, making the directory. */
bool module_save(const struct profile *profile, const char *directory, struct saved_modules *saved,
		 struct error *error);
void saved_modules_release(struct saved_modules *saved);

#endif
