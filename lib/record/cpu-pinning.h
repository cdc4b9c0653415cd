/*
 * Keeping the tracer and a thread on one processor while the thread hits one breakpoint after
 * another. Waking an idle processor, twice for each, can cost four times what all the rest does.
 *
 * The program cannot tell: it has no other thread, and while tethered it stops for every system
 * call, and gets its affinity back before any that might reveal or inherit it.
 */
#ifndef RECORD_CPU_PINNING_H
#define RECORD_CPU_PINNING_H

#include <sched.h>

#include "record/tasks.h"

/* Starts zeroed. */
struct pinning {
	pid_t thread; /* the last to stop */
	unsigned hits;
	bool held;
	cpu_set_t shared, thread_affinity, own_affinity;
};

/* At every stop: threads that run side by side must keep their processors. */
void pinning_note_stop(struct pinning *pinning, pid_t thread);
void pinning_note_hit(struct pinning *pinning, const struct task *task);
void pinning_note_call(struct pinning *pinning, uint64_t number);
/* Until the next hit; or, after a reset, until the next burst. */
void pinning_release(struct pinning *pinning);
void pinning_reset(struct pinning *pinning);

#endif
