/*
 * Sampling runs of branches without branch-record hardware, for --counts. Time says little of how
 * often code ran. So a sample puts a breakpoint back on its block, and when a thread reaches that,
 * the emulator finds the path that it is about to take. Unlike a signal or an interruption, a
 * breakpoint never stops a thread within a system call.
 */
#ifndef RECORD_BRANCH_SAMPLING_H
#define RECORD_BRANCH_SAMPLING_H

#include "record/tasks.h"

enum {
	/* At most, however many threads run. A sample should be passed on about as often. */
	TRACES_PER_SECOND = 1000
};

/* Starts zeroed. */
struct branch_sampling {
	struct emulator *emulator;
	uint64_t next_time; /* of a sample that may ask for a trace */
};

/* Takes a sample of a thread that may be running. */
void branch_sampling_request(struct branch_sampling *sampling, const struct task *task,
			     const struct event *event);
/* Whether a sample is waiting for this breakpoint. */
bool branch_sampling_awaits(const struct hit *hit);
/* For a thread that is stopped at such a breakpoint. */
void branch_sampling_trace(struct branch_sampling *sampling, const struct task *task,
			   const struct hit *hit);
void branch_sampling_release(struct branch_sampling *sampling);

#endif
