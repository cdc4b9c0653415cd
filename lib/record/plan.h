/* What is to be recorded, how, and for how long. */
#ifndef RECORD_PLAN_H
#define RECORD_PLAN_H

#include "record/block-coverage.h"
#include "record/procfs.h"

struct recording_plan {
	char *const *command; /* NULL to attach to running processes: those below */
	struct pid_list processes;
	const char *cgroup; /* a directory; or NULL */

	const char *const *binaries;
	size_t binary_count;
	bool every_module; /* when no binary is named */
	bool breakpoints, samples;
	bool unresolved;  /* no symbols are sought, and the profiles have addresses */
	bool own_symbols; /* but a binary whose own file has symbols is recorded with them */
	bool counts;	  /* lines are to hold how often they ran */
	enum block_mode blocks;
	uint64_t frequency;
	bool in_windows; /* see record/sampling-windows.h */

	uint64_t duration; /* in milliseconds; 0 for no limit */
	uint64_t interval; /* between pieces, in milliseconds; 0 for one profile */
	bool follow;	   /* until the last descendant has ended */

	bool divert_output;
	bool best_effort; /* the command runs, and gives the status, whatever the recording does */
	bool quiet;
	bool detach; /* the command keeps our process id */
};

#endif
