/* Sampling stacks by CPU time, through perf events. lib/sampling unwinds and counts them. */
#ifndef RECORD_PERF_EVENTS_H
#define RECORD_PERF_EVENTS_H

#include "record/targets.h"
#include "sampling/sampler.h"

/* Starts zeroed but for the targets and the sampler. It must not move. */
struct perf_events {
	struct targets *targets;
	pid_t own_id;
	int64_t own_frequency;	  /* 0 if we are not sampled ourselves */
	int64_t own_samples_seen; /* with those that our time before the start was worth */
	struct sampler *sampler;
	struct event_layout layout;
	struct queue queue;
	struct ring *rings; /* one for each processor */
	size_t ring_count;
	int *events;
	size_t event_count, event_capacity;
	struct map execs;   /* from a process to the time of its exec, which identifies its run */
	struct map counted; /* the pairs of a module and a run that are in sampled_runs */
	unsigned char *record; /* room for one that wraps around the end of a ring */
};

/*
 * Follows a process, or with 0 the children that we start from now on; and all that they start.
 * Sets errno on failure.
 *
 * The children inherit events that are opened on ourselves, and our own samples are dropped. The
 * kernel then leaves the timer running when it switches between tracer and program; stopping and
 * starting it would cost as much again as the breakpoint.
 */
bool perf_events_start(struct perf_events *perf, pid_t process, uint64_t frequency);
/* Counts what the kernel has collected. Its buffers hold some tenths of a second. */
void perf_events_read(struct perf_events *perf);
/* Ends the sampling, and counts the rest. */
void perf_events_stop(struct perf_events *perf);
void perf_events_release(struct perf_events *perf);

#endif
