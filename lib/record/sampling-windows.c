#include "record/sampling-windows.h"

enum {
	/* In milliseconds. */
	START_UP = 10000,
	PERIOD = 5000,
	WINDOW = 200,
	/* With more, opening them for each window would cost more than it saves. */
	MOST_EVENTS = 4096,
};

/* A process that has shut the tracer out keeps the events that it has, but would get no others. */
static bool can_reopen(const struct perf_events *perf, const struct tasks *tasks)
{
	for (size_t i = 0; i < tasks->slot_count; i++) {
		const struct task *task = tasks->slots[i];

		if (task && task->process && task->process->breakpoints->withdrawn)
			return false;
	}
	return tasks->count && tasks->count * perf->ring_count <= MOST_EVENTS;
}

static void open_window(struct perf_events *perf, const struct tasks *tasks)
{
	perf->weight = PERIOD / WINDOW;
	for (size_t i = 0; i < tasks->slot_count; i++) {
		const struct task *task = tasks->slots[i];

		if (task && task->process && task == task->process->threads)
			perf_events_attach(perf, task->process->id, 0);
	}
}

void sampling_windows_update(enum sampling_state *state, uint64_t elapsed, struct perf_events *perf,
			     const struct tasks *tasks)
{
	const bool in_window = elapsed % PERIOD >= PERIOD - WINDOW;

	if (*state == SAMPLING_THROUGHOUT || elapsed < START_UP)
		return;
	if (*state == SAMPLING_START_UP && !can_reopen(perf, tasks)) {
		*state = SAMPLING_THROUGHOUT;
	} else if (*state == SAMPLING_PAUSED && in_window) {
		open_window(perf, tasks);
		*state = SAMPLING_IN_WINDOW;
	} else if (*state != SAMPLING_PAUSED && !in_window) {
		perf_events_stop(perf);
		*state = SAMPLING_PAUSED;
	}
}
