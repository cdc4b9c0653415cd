/*
 * Counts by name over several binaries, for the converters that know names, and the step from
 * there to one binary's profile. Starts zeroed. Count, then close, then choose and convert.
 */
#ifndef IMPORT_COMMON_NAME_COUNTS_H
#define IMPORT_COMMON_NAME_COUNTS_H

#include "base/group-by.h"
#include "base/pair-map.h"
#include "import/common/module-choice.h"
#include "import/common/remangle.h"

/* The path of the module of functions whose input names none. */
#define UNKNOWN_MODULE "???"
/* And of code that no link could order: the kernel's, a JIT's, or what has no name. */
#define FOREIGN_MODULE "[unknown]"

struct ledger_function {
	name_id module, name;
	uint64_t cost;
	uint64_t entries; /* its HEAD is the greater of this and its incoming calls */
	bool ran;	  /* even if it has no count */
};

struct ledger {
	struct names modules, names;
	struct ledger_function *functions;
	size_t function_count, function_capacity;
	struct map positions; /* module, name: position plus 1 */
	struct map calls;     /* caller, callee */

	/* Made by ledger_close. */
	struct module_share *shares;
	size_t share_count;
	struct groups module_functions, module_calls;
};

/* The function's position; it is added if it is new. */
uint32_t ledger_function(struct ledger *ledger, name_id module, name_id name);
void ledger_close(struct ledger *ledger);
void ledger_release(struct ledger *ledger);

/* As modules_choose; but UNKNOWN_MODULE is taken where no binary is named. NONE on failure. */
name_id ledger_choose(struct ledger *ledger, const char *wanted, const char *input,
		      struct error *error);
name_id ledger_module_of(const struct ledger *ledger, const struct module_share *share);
/* NULL for UNKNOWN_MODULE. */
const char *ledger_path(const struct ledger *ledger, name_id module);

/* Adds one module's functions and the calls among them. Calls from outside count in HEAD. */
void ledger_to_profile(const struct ledger *ledger, name_id module, struct profile *profile);
/* Chooses the module, which it sets in naming, and makes its finished profile. */
bool ledger_convert(struct ledger *ledger, struct naming naming, struct profile *profile,
		    struct error *error);

#endif
