/*
 * Counts by name over several binaries, for the converters that know names, and the step from
 * there to one binary's profile. Starts zeroed. After counting, call name_counts_convert,
 * or the steps that it consists of: close, choose and to_profile.
 */
#ifndef IMPORT_COMMON_NAME_COUNTS_H
#define IMPORT_COMMON_NAME_COUNTS_H

#include "base/group-by.h"
#include "base/pair-map.h"
#include "import/common/module-choice.h"
#include "import/common/remangle.h"

/* The path of the module of functions whose input names none. */
#define UNKNOWN_MODULE "???"
/* The path of the module of code that no link could order: kernel, JIT or nameless. */
#define FOREIGN_MODULE "[unknown]"

struct name_counts_function {
	name_id module, name;
	uint64_t cost;
	uint64_t entries; /* its HEAD is the greater of this and its incoming calls */
	bool ran;	  /* even if it has no count */
};

struct name_counts {
	struct names modules, names;
	struct name_counts_function *functions;
	size_t function_count, function_capacity;
	struct map positions; /* module, name: position plus 1 */
	struct map calls;     /* caller, callee */

	/* Made by name_counts_close. */
	struct module_share *shares;
	size_t share_count;
	struct groups module_functions, module_calls;
};

/* The function's position; it is added if it is new. */
uint32_t name_counts_function(struct name_counts *counts, name_id module, name_id name);
void name_counts_close(struct name_counts *counts);
void name_counts_release(struct name_counts *counts);

/* As modules_choose; but UNKNOWN_MODULE is taken where no binary is named. NONE on failure. */
name_id name_counts_choose(struct name_counts *counts, const char *wanted, const char *input,
			   struct error *error);
name_id name_counts_module_of(const struct name_counts *counts, const struct module_share *share);
/* NULL for UNKNOWN_MODULE. */
const char *name_counts_path(const struct name_counts *counts, name_id module);

/* Adds one module's functions and the calls among them. Calls from outside count in HEAD. */
void name_counts_to_profile(const struct name_counts *counts, name_id module,
			    struct profile *profile);
/* Closes the counts, chooses a module and makes its finished profile. Ignores naming.module. */
bool name_counts_convert(struct name_counts *counts, struct naming naming, struct profile *profile,
			 struct error *error);

#endif
