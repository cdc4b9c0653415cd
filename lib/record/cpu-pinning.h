/*
 * Keeping the tracer and a thread on one processor while the thread hits one breakpoint after
 * another. Waking an idle processor, twice for each hit, can cost four times what all the rest
 * does.
 *
 * The program cannot tell: it has no other thread, and while pinned it stops for every system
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
	bool forbidden; /* a seccomp filter may kill us for trying */
	cpu_set_t shared, thread_affinity, own_affinity;
};

/* Call it at every stop. It unpins when another thread stops, as the two may run side by side. */
void pinning_note_stop(struct pinning *pinning, pid_t thread);
void pinning_note_hit(struct pinning *pinning, const struct task *task);
void pinning_note_call(struct pinning *pinning, uint64_t number);
/* Unpins until the next hit. */
void pinning_release(struct pinning *pinning);
/* Unpins until the next series of hits. */
void pinning_reset(struct pinning *pinning);

#endif
