#include "record/sigtrap.h"

#include <sys/ptrace.h>

#include "record/arch.h"
#include "record/syscall-injection.h"

#define SIGNAL_BIT(signal) (UINT64_C(1) << ((signal)-1))

enum {
	HANDLER_DEFAULT,
	HANDLER_IGNORE,
	HANDLER_UNKNOWN, /* there is a handler, but it could not be read */
};

/* Hardly anything blocks all of these unless it blocks every signal. */
static bool blocks_all(uint64_t mask)
{
	const uint64_t fatal = SIGNAL_BIT(SIGQUIT) | SIGNAL_BIT(SIGSYS) | SIGNAL_BIT(SIGXCPU);

	return (mask & fatal) == fatal;
}

void sigtrap_note_mask(struct task *task)
{
	task->mask = task_read_mask(task);
	task->mask_stale = false;
	/* Blocking every signal is usually for a moment, and then the old mask comes back. */
	if (!blocks_all(task->mask))
		task->blocks_trap_selectively = task->mask & SIGNAL_BIT(SIGTRAP);
}

/* Has the thread set the action, or read it. The signal is as for inject_call. */
static bool call_sigaction(const struct task *task, bool set, int signal)
{
	struct kernel_action *action = &task->process->trap_action, displaced;
	const struct memory memory = task_memory(task);
	const size_t size = sizeof *action;
	struct registers registers;

	if ((set && action->handler == HANDLER_UNKNOWN) || !registers_read(&registers, task->id))
		return false;

	const uint64_t room = (registers_sp(&registers) - cpu.red_zone - size) & ~UINT64_C(15);
	const uint64_t arguments[] = {SIGTRAP, set ? room : 0, set ? 0 : room, sizeof action->mask};

	/* Below the small stack of a coroutine there may be other data. */
	if (memory_read(memory, room, &displaced, size) != size)
		return false;

	const bool ok = memory_write(memory, room, action, size) &&
			inject_call(task, INJECT_SIGACTION, arguments, signal) &&
			memory_read(memory, room, action, size) == size;

	memory_write(memory, room, &displaced, size);
	return ok;
}

void sigtrap_note_action(struct task *task)
{
	const bool ignored = procfs_has_signal(task->id, "SigIgn", SIGTRAP);

	task->process->trap_action = (struct kernel_action){.handler = ignored};
	if (procfs_has_signal(task->id, "SigCgt", SIGTRAP) && !call_sigaction(task, false, 0))
		task->process->trap_action.handler = HANDLER_UNKNOWN;
}

bool sigtrap_is_at_risk(const struct process *process, const struct kernel_action *action)
{
	if (action->handler == HANDLER_DEFAULT)
		return false;
	for (const struct task *task = process->threads; task; task = task->next)
		if (!inject_is_safe(task, INJECT_SIGACTION) && !procfs_is_dead(task->id))
			return true;
	return action->handler == HANDLER_UNKNOWN;
}

bool sigtrap_is_queued(const struct task *task)
{
	struct __ptrace_peeksiginfo_args place = {.nr = 1};
	siginfo_t info;

	for (; ptrace(PTRACE_PEEKSIGINFO, task->id, &place, &info) == 1; place.off++)
		if (info.si_signo == SIGTRAP)
			return !(task_read_mask(task) & SIGNAL_BIT(SIGTRAP));
	return false;
}

bool sigtrap_was_blocked(struct task *task)
{
	if (task->mask_stale) {
		const uint64_t now = task_read_mask(task);

		/* glibc bypasses the hooks around a clone, to block all signals or none. */
		if (now != (task->mask & ~SIGNAL_BIT(SIGTRAP)))
			task->mask = now | (blocks_all(now) ? SIGNAL_BIT(SIGTRAP) : 0);
		task->mask_stale = false;
	}
	return task->mask & SIGNAL_BIT(SIGTRAP);
}

bool sigtrap_undo(struct task *task, bool blocked, int *signal)
{
	const uint64_t handler = task->process->trap_action.handler;

	if (blocked)
		task_write_mask(task, task_read_mask(task) | SIGNAL_BIT(SIGTRAP));
	if (handler == HANDLER_DEFAULT || (handler != HANDLER_IGNORE && !blocked))
		return true;
	if (!call_sigaction(task, true, *signal))
		return false;
	*signal = 0;
	return true;
}

/* Stops the threads that block SIGTRAP, so that none resets the action before it is delivered. */
static void halt_blocking_threads(const struct task *task)
{
	for (const struct task *other = task->process->threads; other; other = other->next)
		if (other != task && !other->in_call && other->mask & SIGNAL_BIT(SIGTRAP) &&
		    procfs_state(other->id) == 'R' &&
		    ptrace(PTRACE_INTERRUPT, other->id, 0, 0) == 0)
			task_await_stop(other);
}

int sigtrap_deliver(struct task *task, const siginfo_t *info)
{
	struct kernel_action *action = &task->process->trap_action;
	const bool sent = info->si_code <= 0;

	if (action->handler == HANDLER_IGNORE && sent)
		return 0;
	if (action->handler <= HANDLER_IGNORE || (!sent && sigtrap_was_blocked(task)))
		return SIGTRAP;
	halt_blocking_threads(task);
	if (task->process->threads->next && !procfs_has_signal(task->id, "SigCgt", SIGTRAP) &&
	    call_sigaction(task, true, SIGTRAP))
		return 0;
	if (action->flags & SA_RESETHAND)
		action->handler = HANDLER_DEFAULT;
	return SIGTRAP;
}
