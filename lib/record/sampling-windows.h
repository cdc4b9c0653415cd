/*
 * Sampling a service only now and then. However low the frequency, a perf event costs a thread
 * about a microsecond at each context switch, and a busy server makes a great many. So between the
 * windows the events are closed, and each sample stands for the time between them too.
 */
#ifndef RECORD_SAMPLING_WINDOWS_H
#define RECORD_SAMPLING_WINDOWS_H

#include "record/perf-events.h"
#include "record/tasks.h"

enum sampling_state {
	SAMPLING_THROUGHOUT,
	SAMPLING_START_UP, /* without a break, until the first window is due */
	SAMPLING_IN_WINDOW,
	SAMPLING_PAUSED,
};

/* Opens or closes a window if that is due, so many milliseconds into the recording. */
void sampling_windows_update(enum sampling_state *state, uint64_t elapsed, struct perf_events *perf,
			     const struct tasks *tasks);

#endif
