/* The two ways from a pprof file's stacks to the counts of one binary. */
#ifndef IMPORT_PPROF_COUNTS_H
#define IMPORT_PPROF_COUNTS_H

#include "import/pprof/file.h"
#include "sampling/module.h"

/* A file, and the binary in it that is wanted. */
struct pprof_selection {
	const struct pprof_file *file;
	struct module **owners; /* for each location */
	struct module *module;
	bool lines; /* source lines and inlined frames are wanted */
};

/* Each of these adds to an empty profile, and returns the cost that fell in no function. */

/* Takes the functions and lines that the file gives for its locations. */
uint64_t pprof_count_names(const struct pprof_selection *selection, struct profile *profile);
/* Looks the addresses up in the module's binary, which is open. */
uint64_t pprof_count_addresses(const struct pprof_selection *selection, struct profile *profile);

/* Whether the module's binary is the build that ran, as far as can be told without a build-id. */
bool pprof_addresses_fit(const struct pprof_selection *selection);

#endif
