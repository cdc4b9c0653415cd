#include "record/sampling-windows.h"

#include <stdlib.h>

enum {
	/* In milliseconds. A round period would keep step with the service's own timers. */
	START_UP = 10000,
	WINDOW = 197,
	WEIGHT = 25,
	PERIOD = WEIGHT * WINDOW,
	/* With more, opening them for each window would cost more than it saves. */
	MOST_EVENTS = 4096,
};

/* A process that has shut us out keeps the events that it has, but would get no others. */
static bool can_reopen(const struct perf_events *perf)
{
	size_t events = 0;

	for (size_t i = 0; i < perf->execs.count; i++) {
		const pid_t process = (pid_t)perf->execs.entries[i].a;
		size_t threads;

		if (procfs_is_forbidden(process))
			return false;
		free(procfs_threads(process, &threads));
		events += threads * perf->ring_count;
	}
	return events <= MOST_EVENTS;
}

static void close_window(struct sampling_windows *windows, struct perf_events *perf)
{
	map_reset(&windows->processes);
	for (size_t i = 0; i < perf->execs.count; i++) {
		const pid_t process = (pid_t)perf->execs.entries[i].a;
		const uint64_t start = procfs_start_time(process);

		if (start)
			*map_at(&windows->processes, (uint64_t)process, 0) = start;
	}
	perf_events_stop(perf);
	windows->state = SAMPLING_PAUSED;
}

static void open_window(struct sampling_windows *windows, struct attachment *attachment)
{
	const struct tasks *tasks = &attachment->recording->tracer.tasks;
	struct pid_list processes = {0};

	/* The id of a process that has ended may be a stranger's by now. */
	for (size_t i = 0; i < windows->processes.count; i++) {
		const struct map_entry *known = &windows->processes.entries[i];

		if (procfs_start_time((pid_t)known->a) == known->value)
			pid_list_add(&processes, (pid_t)known->a);
	}
	/* Only the tracer knows of those that were started and orphaned since the last window. */
	for (size_t i = 0; i < tasks->slot_count; i++)
		if (tasks->slots[i] && tasks->slots[i]->process)
			pid_list_add(&processes, tasks->slots[i]->process->id);
	attachment->recording->perf.weight = WEIGHT;
	attachment_renew(attachment, processes);
	windows->state = SAMPLING_IN_WINDOW;
}

void sampling_windows_update(struct sampling_windows *windows, uint64_t elapsed,
			     struct attachment *attachment)
{
	struct perf_events *perf = &attachment->recording->perf;

	if (windows->state == SAMPLING_THROUGHOUT || elapsed < START_UP)
		return;

	const bool in_window = (elapsed - START_UP) % PERIOD >= PERIOD - WINDOW;

	if (windows->state == SAMPLING_START_UP && !can_reopen(perf))
		windows->state = SAMPLING_THROUGHOUT;
	else if (windows->state == SAMPLING_PAUSED && in_window)
		open_window(windows, attachment);
	else if (windows->state != SAMPLING_PAUSED && !in_window)
		close_window(windows, perf);
}

void sampling_windows_release(struct sampling_windows *windows)
{
	map_release(&windows->processes);
}
