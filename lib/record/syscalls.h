/*
 * The system calls that concern the tracer: those that map code, set signals, or put a process
 * out of its reach. Stopping for every call would slow some programs tenfold, so a thread does
 * so only for a budget of calls. The hooks of record/breakpoints.h renew that budget.
 */
#ifndef RECORD_SYSCALLS_H
#define RECORD_SYSCALLS_H

#include "record/tasks.h"

/* How many system calls a thread stops for after a hook, a signal, its start, or an exec. */
enum syscall_budget {
	BUDGET_CALL = 2,
	BUDGET_FORK = 4, /* once the parent relies on hooks, which its child has too */
	BUDGET_HANDLER = 16,
	BUDGET_THREAD = 64, /* also for a library being loaded */
	BUDGET_PROGRAM = 256,
};

static inline void task_watch_syscalls(struct task *task, enum syscall_budget budget)
{
	if (task->syscall_budget < budget)
		task->syscall_budget = budget;
}

#define OBSTACLE_FILTER "the program filters its system calls, and has its own use for SIGTRAP"

/*
 * At the entry to a call or the exit from one. May set task->leaving. Returns why the breakpoints
 * have to go now, or NULL.
 */
const char *syscalls_observe(struct task *task, struct targets *targets);

/* Whether the program would be denied its set-ID bits or capabilities under this tracer. */
bool program_is_privileged(const char *path);

#endif
