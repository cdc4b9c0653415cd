/* The programs and libraries that a recording meets, and which of them it is about. */
#ifndef RECORD_TARGETS_H
#define RECORD_TARGETS_H

#include <sys/stat.h>

#include "binary/binary.h"
#include "import/common/address-counts.h"
#include "record/procfs.h"
#include "record/static-callees.h"

/* What the breakpoints found of one function. */
struct coverage {
	uint64_t runs;	 /* that entered it */
	uint64_t places; /* the sum over those of its place in first-call order, in millionths */
};

struct target {
	char *path;
	struct stat file;
	struct binary binary; /* zeroed until it is needed */
	bool wanted;	      /* then the binary is open, and has functions */
	bool unreadable, mapped;

	uint64_t runs;		   /* that had breakpoints in it */
	bool partial;		   /* some of its code ran without them */
	const char *lapse;	   /* why, if the user is to be told; or NULL */
	bool has_doubtful_labels;  /* which get none, and so may run unseen */
	struct coverage *coverage; /* for each of binary.functions */
	struct map first_calls;	   /* site, function's address */

	bool patched;		/* breakpoints or alerts were planted in it somewhere */
	bool copied;		/* and some were found in a copy of its code */
	struct map after_traps; /* the word that follows each breakpoint, once it is needed */

	struct module *module; /* its samples, if it is wanted; or NULL */
	uint64_t sampled_runs;
	struct callees callees;
};

enum target_scope {
	SCOPE_NAMED,	/* those that the names match */
	SCOPE_PROGRAMS, /* every program that has symbols */
	SCOPE_ALL,	/* and every library that has */
};

struct targets {
	enum target_scope scope;
	const char *const *names; /* borrowed: basenames and paths */
	size_t name_count;
	struct target **all;
	size_t count, capacity;
	struct names paths;
	struct map by_file;    /* from an inode and a path to a position in all, plus 1 */
	const char *lapse;     /* why any of them may have been loaded unseen; or NULL */
	struct names stripped; /* basenames of those passed over for want of symbols */
};

/* Opens a named file before anything runs. Fails if it cannot be profiled. */
bool targets_require(struct targets *targets, const char *path, struct error *error);
/* Warns before anything runs if the file that a basename probably means has no symbols. */
void targets_foresee(struct targets *targets, const char *path);
/* Opens the files that a running process has mapped. Fails if none can be profiled. */
bool targets_require_mapped(struct targets *targets, pid_t process, struct error *error);
/* The file behind a mapping of the thread, or NULL. */
struct target *targets_find(struct targets *targets, pid_t thread, const struct code_range *range);
/* Whether a name given to --binary means the target. */
bool target_is_named(const struct target *target, const char *name);
/* Opens the binary of a target that is not wanted. If that may work later, unreadable stays false.
 */
bool target_open(struct target *target);
/* Notes that some of its code runs without breakpoints. The reason is a constant, or NULL. */
void target_lapse(struct target *target, const char *reason);
/* Whether the open file has changed, so that its symbols can no longer be read. */
bool target_was_overwritten(const struct target *target);
/* Does a millisecond or two of the work that would otherwise follow the run. */
void targets_work_ahead(struct targets *targets);
void targets_release(struct targets *targets);

#endif
