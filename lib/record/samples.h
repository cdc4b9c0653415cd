/* Sampling stacks by CPU time, through perf events. lib/stack unwinds and counts them. */
#ifndef RECORD_SAMPLES_H
#define RECORD_SAMPLES_H

#include "record/targets.h"
#include "stack/sampler.h"

/* Starts zeroed but for targets. It must not move. */
struct samples {
	struct targets *targets;
	struct sampler sampler;
	struct event_layout layout;
	struct queue queue;
	struct ring *rings; /* one for each processor */
	size_t ring_count;
	int *events;
	size_t event_count, event_capacity;
	struct map execs;   /* by process */
	struct map counted; /* a target and a run */
	unsigned char *record;
};

/*
 * Follows a child from its exec, or else a running process from now; and all that they start.
 * Sets errno on failure.
 */
bool samples_start(struct samples *samples, pid_t process, bool running, uint64_t frequency);
/* Counts what the kernel has collected. Its buffers hold some tenths of a second. */
void samples_read(struct samples *samples);
/* Ends the sampling, and counts the rest. */
void samples_stop(struct samples *samples);
/* Before the targets are released. */
void samples_release(struct samples *samples);

#endif
