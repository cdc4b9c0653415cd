/* The threads and processes under the tracer. */
#ifndef RECORD_TASKS_H
#define RECORD_TASKS_H

#include "record/breakpoints.h"
#include "record/pid-set.h"

/* The kernel's struct sigaction on the machines that have breakpoints. */
struct kernel_action {
	uint64_t handler, flags, restorer, mask;
};

struct process {
	pid_t id;
	struct task *threads;
	struct breakpoints *breakpoints;
	struct kernel_action trap_action; /* for SIGTRAP, as the program believes it to be */
	bool filtered;			  /* it was seen to ask for a seccomp filter */
	bool scanned;			  /* its first stop has been seen */
};

struct task {
	pid_t id;
	struct process *process; /* NULL until its parent reports it */
	struct task *next, *previous;
	int early_status; /* of a stop that came before that report */
	unsigned early_ticks;

	bool resuming; /* its stop has been dealt with, and it is to go on with this signal */
	int resume_signal;

	unsigned syscall_budget; /* system calls that it will still stop for */
	bool in_call, leaving;
	uint64_t call, arguments[4];
	struct kernel_action new_action; /* that the current call sets */
	unsigned restarts;

	uint64_t mask;		      /* the blocked signals, when they were last seen */
	bool mask_stale;	      /* it has made system calls unseen since */
	bool blocks_trap_selectively; /* when it last blocked only some signals, SIGTRAP was one */
};

/* Starts zeroed. */
struct tasks {
	struct task **slots; /* NULL where one has gone */
	size_t slot_count, slot_capacity, count;
	struct map by_id;	   /* to a slot */
	struct pid_set *processes; /* kept up to date for record/supervisor.h; or NULL */
};

struct task *tasks_find(const struct tasks *tasks, pid_t id);
/* Finds the task, or adds one that has no process yet. */
struct task *tasks_get(struct tasks *tasks, pid_t id);
void tasks_join(struct tasks *tasks, struct task *task, struct process *process);
/* Frees the task, and its process with the last thread. */
void tasks_remove(struct tasks *tasks, struct task *task);
void tasks_release(struct tasks *tasks);

/* These three take a stopped thread. */
static inline struct memory task_memory(const struct task *task)
{
	return (struct memory){task->process->breakpoints->memory, task->id};
}

uint64_t task_read_mask(const struct task *task);
void task_write_mask(const struct task *task, uint64_t mask);

/* Waits for the thread's next stop, and leaves it to be collected. False if it died. */
bool task_await_stop(const struct task *task);

#endif
