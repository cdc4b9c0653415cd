/*
 * The system calls that concern the tracer: those that map code, set signals, or put a process
 * out of its reach. Stopping for every call would slow some programs tenfold, so a thread does
 * so only while it has credit. After that the alerts of record/breakpoints.h give it more.
 */
#ifndef RECORD_SYSCALLS_H
#define RECORD_SYSCALLS_H

#include "record/tasks.h"

enum credit {
	CREDIT_CALL = 2,
	CREDIT_HANDLER = 16,
	CREDIT_THREAD = 64, /* also for a library being loaded */
	CREDIT_PROGRAM = 256,
};

static inline void task_grant(struct task *task, enum credit credit)
{
	if (task->credit < credit)
		task->credit = credit;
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
