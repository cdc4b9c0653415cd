#include "record/cpu-pinning.h"

#include <sys/syscall.h>

enum {
	HITS_IN_A_ROW = 4
};

void tether_note_stop(struct tether *tether, pid_t thread)
{
	if (thread == tether->thread)
		return;
	tether_reset(tether);
	tether->thread = thread;
}

void tether_note_hit(struct tether *tether, const struct task *task)
{
	const size_t size = sizeof tether->shared;

	if (tether->held || ++tether->hits < HITS_IN_A_ROW || task->process->threads->next ||
	    sched_getaffinity(task->id, size, &tether->thread_affinity) != 0 ||
	    sched_getaffinity(0, size, &tether->own_affinity) != 0)
		return;

	/* The thread has more in its processor's caches than we have in ours. */
	const size_t processor = procfs_processor(task->id);

	if (!CPU_ISSET(processor, &tether->thread_affinity))
		return;
	CPU_ZERO(&tether->shared);
	CPU_SET(processor, &tether->shared);
	tether->held = sched_setaffinity(task->id, size, &tether->shared) == 0;
	if (tether->held)
		sched_setaffinity(0, size, &tether->shared);
}

void tether_note_call(struct tether *tether, uint64_t number)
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
		tether_release(tether);
	}
}

void tether_release(struct tether *tether)
{
	cpu_set_t now;

	if (!tether->held)
		return;
	tether->held = false;
	sched_setaffinity(0, sizeof now, &tether->own_affinity);
	/* Somebody may have run taskset meanwhile. */
	if (sched_getaffinity(tether->thread, sizeof now, &now) == 0 &&
	    CPU_EQUAL(&now, &tether->shared))
		sched_setaffinity(tether->thread, sizeof now, &tether->thread_affinity);
}

void tether_reset(struct tether *tether)
{
	tether_release(tether);
	tether->hits = 0;
}
