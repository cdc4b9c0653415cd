/*
 * Finding the module of each file that a recorded process maps, and deciding whether it is a
 * target: one that gets a profile. A target is open and counted, and has a coverage.
 */
#ifndef RECORD_TARGETS_H
#define RECORD_TARGETS_H

#include "record/coverage.h"
#include "record/procfs.h"

enum target_scope {
	SCOPE_NAMED,	/* the files that the names match */
	SCOPE_PROGRAMS, /* every program that has symbols */
	SCOPE_ALL,	/* and every library that has */
};

struct targets {
	struct module_cache *modules;
	enum target_scope scope;
	const char *const *names; /* borrowed: basenames and paths */
	size_t name_count;
	const char *partial_reason; /* why a target may have been loaded unseen; or NULL */
	struct names stripped;	    /* basenames of those passed over for want of symbols */
	bool counts;
	enum block_mode blocks;
	bool unresolved;  /* a target needs a build-id instead of symbols */
	bool own_symbols; /* unless its own file has them */
};

void targets_init(struct targets *targets, struct module_cache *modules);
/* Opens a named file before anything runs. Fails if it cannot be profiled. */
bool targets_require(struct targets *targets, const char *path, struct error *error);
/* Warns before anything runs if the file that a basename probably means has no symbols. */
void targets_precheck(struct targets *targets, const char *path);
/* Opens the files that a running process has mapped. Fails if none can be profiled. */
bool targets_require_mapped(struct targets *targets, pid_t process, struct error *error);
/* The file behind a mapping of the thread, or NULL. */
struct module *targets_find(struct targets *targets, pid_t thread, const struct code_range *range);
/* Whether a name given to --binary means the target. */
bool target_is_named(const struct module *module, const char *name);
/* False after an upgrade has replaced the file, and for one in a container. */
bool target_is_at_its_path(const struct module *module);
/* Whether the open file has changed, so that its symbols can no longer be read. */
bool target_was_overwritten(const struct module *module);
/* Finds static callees for a millisecond or two, so that less is left for after the run. */
void targets_find_callees(struct targets *targets);
/* Call it before the modules are released. */
void targets_release(struct targets *targets);

#endif
