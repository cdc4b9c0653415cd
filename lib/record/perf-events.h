/* Sampling stacks by CPU time, through perf events. lib/sampling unwinds and counts them. */
#ifndef RECORD_PERF_EVENTS_H
#define RECORD_PERF_EVENTS_H

#include "record/targets.h"
#include "sampling/sampler.h"

/* It must not move. */
struct perf_events {
	struct targets *targets;
	uint64_t frequency;
	uint64_t weight;	   /* how many periods a sample stands for */
	unsigned reads_per_second; /* the fewest that keep the rings from filling */
	uint64_t rounds, attached_runs;
	pid_t own_id;
	int64_t own_frequency;	  /* 0 if we are not sampled ourselves */
	int64_t own_samples_seen; /* with those that our time before the start was worth */
	struct sampler *sampler;
	struct tracer *tracer; /* if samples are to start traces of branches; otherwise NULL */
	struct event_layout layout;
	struct queue queue;
	struct ring *rings; /* one for each processor */
	size_t ring_count;
	int *events;
	size_t event_count, event_capacity;
	struct map execs;   /* from a process to the time of its exec, which identifies its run */
	struct map ended;   /* from a process to whether it had gone at the last sweep */
	struct map counted; /* the pairs of a module and a run that are in sampled_runs */
	unsigned char *record; /* room for one that wraps around the end of a ring */
};

void perf_events_init(struct perf_events *perf, struct targets *targets, struct sampler *sampler,
		      uint64_t frequency);

/*
 * These three start sampling some processes and all that they start, or else set errno.
 *
 * Our children inherit events that are opened on ourselves, and our own samples are dropped. The
 * kernel then leaves the timer running when it switches between tracer and program; stopping and
 * starting it would cost as much again as the breakpoint.
 */
bool perf_events_sample_children(struct perf_events *perf);
bool perf_events_sample_from_exec(struct perf_events *perf, pid_t process);
/* A running process, unless it is sampled already. It joins the run of forked_from, if that is. */
bool perf_events_attach(struct perf_events *perf, pid_t process, pid_t forked_from);

/* Counts what the kernel has collected, and now and then forgets the processes that have ended. */
void perf_events_read(struct perf_events *perf);
/* Whether every process that was sampled has ended. Our own never has. */
bool perf_events_have_ended(const struct perf_events *perf);
/* Ends the sampling, and counts the rest. perf_events_attach can start it again. */
void perf_events_stop(struct perf_events *perf);
void perf_events_release(struct perf_events *perf);

#endif
