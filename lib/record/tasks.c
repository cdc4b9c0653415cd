#include "record/tasks.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "base/alloc.h"

struct task *tasks_find(const struct tasks *tasks, pid_t id)
{
	const uint64_t *slot = map_find(&tasks->by_id, (uint64_t)id, 0);

	return slot ? tasks->slots[*slot] : NULL;
}

/* A long build starts far more processes than are ever alive together. */
static void compact(struct tasks *tasks)
{
	size_t kept = 0;

	map_reset(&tasks->by_id);
	for (size_t i = 0; i < tasks->slot_count; i++) {
		if (tasks->slots[i]) {
			*map_at(&tasks->by_id, (uint64_t)tasks->slots[i]->id, 0) = kept;
			tasks->slots[kept++] = tasks->slots[i];
		}
	}
	tasks->slot_count = kept;
}

struct task *tasks_get(struct tasks *tasks, pid_t id)
{
	struct task *task = tasks_find(tasks, id);

	if (task)
		return task;
	if (tasks->slot_count > 2 * tasks->count)
		compact(tasks);
	task = xcalloc(1, sizeof *task);
	task->id = id;
	*map_at(&tasks->by_id, (uint64_t)id, 0) = tasks->slot_count;
	GROW(tasks->slots, tasks->slot_capacity, tasks->slot_count + 1);
	tasks->slots[tasks->slot_count++] = task;
	tasks->count++;
	return task;
}

void tasks_join(struct tasks *tasks, struct task *task, struct process *process)
{
	pid_set_put(tasks->processes, process->id, true);
	task->process = process;
	task->next = process->threads;
	if (task->next)
		task->next->previous = task;
	process->threads = task;
}

void tasks_remove(struct tasks *tasks, struct task *task)
{
	struct process *process = task->process;

	if (process) {
		*(task->previous ? &task->previous->next : &process->threads) = task->next;
		if (task->next)
			task->next->previous = task->previous;
		if (!process->threads) {
			pid_set_put(tasks->processes, process->id, false);
			breakpoints_drop(process->breakpoints);
			free(process);
		}
	}
	tasks->slots[*map_at(&tasks->by_id, (uint64_t)task->id, 0)] = NULL;
	tasks->count--;
	free(task);
}

void tasks_release(struct tasks *tasks)
{
	for (size_t i = 0; i < tasks->slot_count; i++)
		if (tasks->slots[i])
			tasks_remove(tasks, tasks->slots[i]);
	free(tasks->slots);
	map_release(&tasks->by_id);
	*tasks = (struct tasks){0};
}

uint64_t task_read_mask(const struct task *task)
{
	uint64_t mask = 0;

	ptrace(PTRACE_GETSIGMASK, task->id, sizeof mask, &mask);
	return mask;
}

void task_write_mask(const struct task *task, uint64_t mask)
{
	ptrace(PTRACE_SETSIGMASK, task->id, sizeof mask, &mask);
}

bool task_await_stop(const struct task *task)
{
	siginfo_t info;

	/* The clock ticks, for a dead leader is not reported while its threads are uncollected. */
	while (waitid(P_PID, (id_t)task->id, &info, WEXITED | WSTOPPED | WNOWAIT | __WALL) != 0)
		if (errno != EINTR || procfs_is_dead(task->id))
			return false;
	return info.si_code == CLD_TRAPPED;
}
