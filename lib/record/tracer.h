/* Following a tree of processes under ptrace, to find every function that they enter. */
#ifndef RECORD_TRACER_H
#define RECORD_TRACER_H

#include "record/branch-sampling.h"
#include "record/cpu-pinning.h"

/* Starts zeroed but for targets. It gets its tasks from record/tracees.h. */
struct tracer {
	struct targets *targets;
	struct tasks tasks;
	struct pinning pinning;
	struct branch_sampling branches;
	uint64_t hits; /* since the last tick */
	bool leaving;
	pid_t handling; /* the thread whose status is being dealt with, or 0 */
	int handling_status;
};

/* Takes what waitpid said of a traced thread, and lets the thread go on. */
void tracer_handle(struct tracer *tracer, pid_t thread, int status);
/*
 * To be called some tens of times a second, for the threads whose fate nobody reports. True if
 * breakpoints are being hit so rarely that other work is unlikely to keep the program waiting.
 */
bool tracer_tick(struct tracer *tracer);
/* As threads stop from now on, removes the breakpoints and lets them go, until tasks.count is 0. */
void tracer_leave(struct tracer *tracer);
/* The same when a failed allocation has cut tracer_handle or tracer_tick short. */
void tracer_abandon(struct tracer *tracer);

#endif
