#include "record/cpu-pinning.h"

#include <sys/syscall.h>

enum {
	HITS_IN_A_ROW = 4
};

void pinning_note_stop(struct pinning *pinning, pid_t thread)
{
	if (thread == pinning->thread)
		return;
	pinning_reset(pinning);
	pinning->thread = thread;
}

void pinning_note_hit(struct pinning *pinning, const struct task *task)
{
	const size_t size = sizeof pinning->shared;

	if (pinning->forbidden || pinning->held || ++pinning->hits < HITS_IN_A_ROW ||
	    task->process->threads->next ||
	    sched_getaffinity(task->id, size, &pinning->thread_affinity) != 0 ||
	    sched_getaffinity(0, size, &pinning->own_affinity) != 0)
		return;

	/* The thread has more in its processor's caches than we have in ours. */
	const size_t processor = procfs_processor(task->id);

	if (!CPU_ISSET(processor, &pinning->thread_affinity))
		return;
	CPU_ZERO(&pinning->shared);
	CPU_SET(processor, &pinning->shared);
	pinning->held = sched_setaffinity(task->id, size, &pinning->shared) == 0;
	if (pinning->held)
		sched_setaffinity(0, size, &pinning->shared);
}

void pinning_note_call(struct pinning *pinning, uint64_t number)
{
	switch (number) {
	case SYS_brk:
	case SYS_close:
	case SYS_madvise:
	case SYS_mprotect:
	case SYS_munmap:
	case SYS_rt_sigaction:
	case SYS_rt_sigprocmask:
		break;
	default:
		pinning_release(pinning);
	}
}

void pinning_release(struct pinning *pinning)
{
	cpu_set_t now;

	if (!pinning->held)
		return;
	pinning->held = false;
	sched_setaffinity(0, sizeof now, &pinning->own_affinity);
	/* Somebody may have run taskset meanwhile. */
	if (sched_getaffinity(pinning->thread, sizeof now, &now) == 0 &&
	    CPU_EQUAL(&now, &pinning->shared))
		sched_setaffinity(pinning->thread, sizeof now, &pinning->thread_affinity);
}

void pinning_reset(struct pinning *pinning)
{
	pinning_release(pinning);
	pinning->hits = 0;
}
