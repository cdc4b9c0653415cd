#include "record/tracer.h"

#include <sys/ptrace.h>
#include <sys/wait.h>

#include "record/arch.h"
#include "record/copied-code.h"
#include "record/resources.h"
#include "record/sigtrap.h"
#include "record/syscall-injection.h"
#include "record/syscalls.h"
#include "record/tracees.h"

enum {
	SYSTEM_CALL_STOP = SIGTRAP | 0x80,
	/* A task whose parent has not reported it for this long is taken to be an orphan. */
	ORPHAN_TICKS = 50,
	/* A restart begins a timeout afresh, so a stream of signals must not always get one. */
	MOST_RESTARTS = 16,
	QUIET_HITS = 16,
};

/* The obstacle is NULL if the recording is over. */
static void withdraw(struct tracer *tracer, const struct task *task, const char *obstacle)
{
	struct breakpoints *breakpoints = task->process->breakpoints;

	if (breakpoints->removed)
		return;
	if (obstacle)
		breakpoints->obstacle = obstacle;
	breakpoints_withdraw(breakpoints, task->id);
	copied_code_clean_all(task, tracer->targets);
}

static void arm_hooks(struct tracer *tracer, const struct task *task)
{
	if (breakpoints_arm_hooks(task->process->breakpoints, task->id))
		return;
	tracer->targets->partial_reason = OBSTACLE_SHORTAGE;
	withdraw(tracer, task, OBSTACLE_SHORTAGE);
}

static void first_stop(struct tracer *tracer, struct task *task)
{
	struct process *process = task->process;
	struct breakpoints *breakpoints = process->breakpoints;

	process->scanned = true;
	if (tracer->leaving && breakpoints->just_execed) {
		breakpoints->withdrawn = breakpoints->removed = true;
		return;
	}
	breakpoints_scan(breakpoints, task->id, tracer->targets);
	sigtrap_note_action(task);
	if (sigtrap_is_at_risk(process, &process->trap_action))
		withdraw(tracer, task, OBSTACLE_FILTER);
}

/* Notes how the thread is to go on, in case memory runs out before it does. */
static void set_resume_signal(struct task *task, int signal)
{
	task->resuming = true;
	task->resume_signal = signal;
}

/* False if the task was killed. */
static bool resume_traced(struct tracer *tracer, struct task *task, int signal)
{
	struct process *process = task->process;

	set_resume_signal(task, signal);

	/* After an unseen change of its mask, a trap would hide whether SIGTRAP was blocked. */
	bool seen = task->syscall_budget || task->in_call || tracer->pinning.held ||
		    task->blocks_trap_selectively;

	if (!seen && !process->breakpoints->hooks_needed && process->breakpoints->image_count &&
	    !tracer->leaving) {
		process->breakpoints->hooks_needed = true;
		arm_hooks(tracer, task);
	}
	seen |= !tracer->leaving && breakpoints_lack_hooks(process->breakpoints);
	task->mask_stale |= !seen;
	/* A handler runs with a mask of its own, which the next stop will show. */
	if (signal || !process->scanned || tracer->leaving)
		ptrace(PTRACE_INTERRUPT, task->id, 0, 0);
	task->resuming = false;
	return ptrace(seen ? PTRACE_SYSCALL : PTRACE_CONT, task->id, 0, (long)signal) == 0;
}

/* False if the task was killed, or was let go and freed. */
static bool resume(struct tracer *tracer, struct task *task, int signal)
{
	const bool leaving =
		task->leaving || (tracer->leaving && task->process->breakpoints->removed);

	/* A trap that was raised but not yet reported would kill a thread that had been let go. */
	if (!leaving || sigtrap_is_queued(task))
		return resume_traced(tracer, task, signal);
	if (ptrace(PTRACE_DETACH, task->id, 0, (long)signal) == 0)
		tasks_remove(&tracer->tasks, task);
	return false;
}

/* A tracer's stops, and signals that would have been ignored, interrupt calls like epoll_wait. */
static void restart_call(struct task *task)
{
	struct registers registers;

	if (!registers_read(&registers, task->id))
		return;
	/* The kernel continues a sleep by restart_syscall, which a filter may forbid. */
	if (registers_cancel_continuation(&registers) &&
	    !(task_has_own_filter(task) && registers_write(&registers, task->id)))
		return;
	if (registers_restart_call(&registers) && ++task->restarts % MOST_RESTARTS)
		registers_write(&registers, task->id);
}

static void on_hook(struct tracer *tracer, struct task *task, enum hook kind)
{
	task_watch_syscalls(task, kind == HOOK_LOADER ? BUDGET_THREAD : BUDGET_CALL);
	if (kind == HOOK_LOADER)
		breakpoints_scan(task->process->breakpoints, task->id, tracer->targets);
}

static bool find_hit(struct tracer *tracer, const struct task *task, uint64_t address, bool trapped,
		     struct hit *hit)
{
	struct breakpoints *breakpoints = task->process->breakpoints;

	if (breakpoints_find(breakpoints, address, hit))
		return true;
	/* A scan forgets code that the program has made unexecutable for a moment. */
	if (trapped)
		breakpoints_scan(breakpoints, task->id, tracer->targets);
	return trapped && breakpoints_find(breakpoints, address, hit);
}

/* False if the breakpoint cannot be removed. */
static bool take_hit(struct tracer *tracer, struct task *task, const struct hit *hit,
		     const struct position *position)
{
	if (!breakpoints_lift(
		    task->process->breakpoints, task->id, hit,
		    hit->is_block ? 0 : position_return_address(position, task_memory(task))) &&
	    !copied_code_clean_known(task, hit->image->module, hit->address - hit->image->bias,
				     hit->address))
		return false;
	if (branch_sampling_awaits(hit) && !tracer->leaving) {
		branch_sampling_trace(&tracer->branches, task, hit);
	} else {
		tracer->hits++;
		if ((hit->function != NONE || hit->is_block) && !tracer->leaving)
			pinning_note_hit(&tracer->pinning, task);
	}
	if (hit->hook)
		on_hook(tracer, task, hit->hook->kind);
	return true;
}

static int on_trap(struct tracer *tracer, struct task *task)
{
	struct position position;
	struct hit hit;
	siginfo_t info;

	if (ptrace(PTRACE_GETSIGINFO, task->id, 0, &info) != 0 ||
	    !position_read(&position, task->id))
		return SIGTRAP;

	const bool blocked = sigtrap_was_blocked(task), trapped = info.si_code == cpu.trap_code;
	const uint64_t address = position.pc - cpu.trap_advance;
	const bool found = find_hit(tracer, task, address, trapped, &hit);

	/*
	 * A SIGTRAP that was already queued for this thread absorbs the breakpoint's. One from kill
	 * waits in another queue, and one from a single step is never kept waiting.
	 */
	if (found ? !(trapped || blocked ||
		      (info.si_code < 0 &&
		       breakpoints_must_have_trapped(task->process->breakpoints, task->id, &hit)))
		  : !(trapped && copied_code_clean_at(task, tracer->targets, address))) {
		task_watch_syscalls(task, BUDGET_THREAD);
		return sigtrap_deliver(task, &info);
	}
	if (found && !take_hit(tracer, task, &hit, &position))
		return SIGTRAP;
	registers_rewind(task->id, address);
	set_resume_signal(task, trapped ? 0 : SIGTRAP);
	if (!sigtrap_undo(task, blocked, &task->resume_signal) && !procfs_is_dead(task->id)) {
		diag_warn("a breakpoint has reset the action for SIGTRAP in process %d; use "
			  "--no-breakpoints",
			  task->process->id);
		withdraw(tracer, task, OBSTACLE_FILTER);
	}
	return task->resume_signal;
}

static void on_system_call(struct tracer *tracer, struct task *task)
{
	const char *obstacle = syscalls_observe(task, tracer->targets);

	if (obstacle)
		withdraw(tracer, task, obstacle);
	if (task->in_call)
		pinning_note_call(&tracer->pinning, task->call);
	else if (tracer->leaving)
		restart_call(task);
	if (task->process->breakpoints->hooks_needed && !tracer->leaving)
		arm_hooks(tracer, task);
}

static struct task *on_exec(struct tracer *tracer, struct task *task)
{
	task = tracees_replace_by_exec(&tracer->tasks, task);
	set_resume_signal(task, 0);
	task_watch_syscalls(task, BUDGET_PROGRAM);
	sigtrap_note_mask(task);
	first_stop(tracer, task);
	return task;
}

static void on_event_stop(struct tracer *tracer, struct task *task, int signal)
{
	const struct breakpoints *breakpoints = task->process->breakpoints;

	set_resume_signal(task, 0);
	/* A trap that is yet to be reported has already changed the mask. */
	if (!sigtrap_is_queued(task))
		sigtrap_note_mask(task);
	if (signal == SIGTRAP)
		restart_call(task);
	if (!task->process->scanned) {
		first_stop(tracer, task);
	} else if ((tracer->leaving || breakpoints->withdrawn) && !breakpoints->removed) {
		withdraw(tracer, task, NULL);
	} else {
		breakpoints_catch_up(task->process->breakpoints, task->id);
		task->resuming = false;
		if (signal == SIGTRAP || tracer->leaving ||
		    ptrace(PTRACE_LISTEN, task->id, 0, 0) != 0)
			resume(tracer, task, 0);
		return;
	}
	/* The thread may belong in a group stop, and PTRACE_LISTEN needs a fresh stop for that. */
	ptrace(PTRACE_INTERRUPT, task->id, 0, 0);
	resume_traced(tracer, task, 0);
}

/* A block without a breakpoint is known only by where it leads, and a fault leads elsewhere. */
static void note_fault(const struct tracer *tracer, const struct task *task, int signal)
{
	struct registers registers;
	siginfo_t info;

	if (tracer->targets->blocks != BLOCKS_NONE &&
	    (signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE) &&
	    ptrace(PTRACE_GETSIGINFO, task->id, 0, &info) == 0 && info.si_code > 0 &&
	    registers_read(&registers, task->id))
		breakpoints_note_fault(task->process->breakpoints, task->id,
				       registers_pc(&registers));
}

static void on_signal(struct tracer *tracer, struct task *task, int signal)
{
	if (signal == SYSTEM_CALL_STOP) {
		on_system_call(tracer, task);
		signal = 0;
	} else if (signal == SIGTRAP) {
		signal = on_trap(tracer, task);
	} else {
		task_watch_syscalls(task, BUDGET_HANDLER);
		note_fault(tracer, task, signal);
		restart_call(task);
	}
	/* Other threads wait until the kernel has chosen the handler: see sigtrap_deliver. */
	if (resume(tracer, task, signal) && signal == SIGTRAP)
		task_await_stop(task);
}

static void dispatch(struct tracer *tracer, pid_t thread, int status)
{
	struct task *task = tasks_get(&tracer->tasks, thread), *child;
	const int event = status >> 16;

	pinning_note_stop(&tracer->pinning, thread);
	if (!WIFSTOPPED(status)) {
		pinning_release(&tracer->pinning);
		tasks_remove(&tracer->tasks, task);
	} else if (event == PTRACE_EVENT_EXEC) {
		resume(tracer, on_exec(tracer, task), 0);
	} else if (!task->process) {
		task->early_status = status;
	} else if (event == PTRACE_EVENT_STOP) {
		on_event_stop(tracer, task, WSTOPSIG(status));
	} else if (!event) {
		on_signal(tracer, task, WSTOPSIG(status));
	} else {
		if ((child = tracees_add_clone(&tracer->tasks, task, event)))
			on_event_stop(tracer, child, WSTOPSIG(child->early_status));
		breakpoints_catch_up(task->process->breakpoints, task->id);
		resume(tracer, task, 0);
	}
}

void tracer_handle(struct tracer *tracer, pid_t thread, int status)
{
	tracer->handling = thread;
	tracer->handling_status = status;
	dispatch(tracer, thread, status);
	tracer->handling = 0;
}

bool tracer_tick(struct tracer *tracer)
{
	const bool quiet = tracer->hits < QUIET_HITS;

	tracer->hits = 0;
	if (quiet)
		pinning_reset(&tracer->pinning);
	for (size_t i = 0; i < tracer->tasks.slot_count; i++) {
		struct task *task = tracer->tasks.slots[i];

		if (task && !task->process && ++task->early_ticks > ORPHAN_TICKS) {
			tracees_adopt(&tracer->tasks, task);
			on_event_stop(tracer, task, WSTOPSIG(task->early_status));
		} else if (task && tracer->leaving && procfs_is_dead(task->id)) {
			tasks_remove(&tracer->tasks, task);
		}
	}
	return quiet;
}

void tracer_leave(struct tracer *tracer)
{
	tracer->leaving = true;
	pinning_release(&tracer->pinning);
	for (size_t i = 0; i < tracer->tasks.slot_count; i++) {
		struct task *task = tracer->tasks.slots[i];

		if (!task || !task->process)
			continue;
		/* This also keeps scans from opening more binaries. */
		task->process->breakpoints->withdrawn |= task->process->scanned;
		if (ptrace(PTRACE_INTERRUPT, task->id, 0, 0) != 0)
			tasks_remove(&tracer->tasks, task);
	}
}

/* A stop whose resume signal is not yet set can safely be handled again from the start. */
void tracer_abandon(struct tracer *tracer)
{
	const struct task *handled = tasks_find(&tracer->tasks, tracer->handling);
	const bool undecided = tracer->handling && !(handled && handled->resuming);

	tracer_leave(tracer);
	for (size_t i = 0; i < tracer->tasks.slot_count; i++) {
		struct task *task = tracer->tasks.slots[i];

		if (task && task->resuming)
			resume(tracer, task, task->resume_signal);
	}
	if (undecided)
		tracer_handle(tracer, tracer->handling, tracer->handling_status);
}
