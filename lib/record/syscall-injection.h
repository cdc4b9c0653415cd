/* Having a stopped thread make a system call for the tracer. */
#ifndef RECORD_SYSCALL_INJECTION_H
#define RECORD_SYSCALL_INJECTION_H

#include "record/tasks.h"

enum injection {
	INJECT_MPROTECT,
	INJECT_SIGACTION,
};

/* Whether it may have a seccomp filter that the recorder lacks, and so die of any system call. */
bool task_has_own_filter(const struct task *task);
/* Whether the thread is known to be allowed the call. inject_call makes no other. */
bool inject_is_safe(const struct task *task, enum injection call);
/*
 * Whether the call was made and returned 0. Every signal is blocked meanwhile, which puts the one
 * that the thread stopped for, if given, back in its queue.
 */
bool inject_call(const struct task *task, enum injection call, const uint64_t arguments[4],
		 int signal);

#endif
