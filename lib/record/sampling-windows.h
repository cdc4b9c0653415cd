/*
 * Sampling a service only now and then. However low the frequency, a perf event costs a thread
 * microseconds at each context switch, and a busy server makes a great many. So between the windows
 * the events are closed, and each sample stands for the time between them too. Disabling the events
 * instead would leave a tenth of that cost.
 */
#ifndef RECORD_SAMPLING_WINDOWS_H
#define RECORD_SAMPLING_WINDOWS_H

#include "record/attachment.h"

enum sampling_state {
	SAMPLING_THROUGHOUT,
	SAMPLING_START_UP, /* without a break, until the first window is due */
	SAMPLING_IN_WINDOW,
	SAMPLING_PAUSED,
};

/* Starts zeroed. */
struct sampling_windows {
	enum sampling_state state;
	struct map processes; /* from each that the last window sampled to its start time */
};

/* Opens or closes a window if that is due, so many milliseconds into the recording. */
void sampling_windows_update(struct sampling_windows *windows, uint64_t elapsed,
			     struct attachment *attachment);
void sampling_windows_release(struct sampling_windows *windows);

#endif
