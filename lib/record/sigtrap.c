#include "record/sigtrap.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/cpu.h"

#define SIGNAL_BIT(signal) (UINT64_C(1) << ((signal)-1))

enum {
	HANDLER_DEFAULT,
	HANDLER_IGNORE
};

static uint64_t read_mask(const struct task *task)
{
	uint64_t mask = 0;

	ptrace(PTRACE_GETSIGMASK, task->id, sizeof mask, &mask);
	return mask;
}

static void write_mask(const struct task *task, uint64_t mask)
{
	ptrace(PTRACE_SETSIGMASK, task->id, sizeof mask, &mask);
}

/* Hardly anything blocks all of these unless it blocks every signal. */
static bool blocks_all(uint64_t mask)
{
	const uint64_t fatal = SIGNAL_BIT(SIGQUIT) | SIGNAL_BIT(SIGSYS) | SIGNAL_BIT(SIGXCPU);

	return (mask & fatal) == fatal;
}

void sigtrap_note_mask(struct task *task)
{
	task->mask = read_mask(task);
	task->mask_stale = false;
	/* Blocking every signal is usually for a moment, and then the old mask comes back. */
	if (!blocks_all(task->mask))
		task->singles_out_trap = task->mask & SIGNAL_BIT(SIGTRAP);
}

/* The vDSO is the same in every process, and has the instruction for its slow paths. */
static uint64_t system_call_address(const struct process *process)
{
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
	const char *found = header ? memmem(header, header->e_shoff, cpu.system_call.bytes,
					    cpu.system_call.size)
				   : NULL;

	return found && process->breakpoints->vdso
		       ? process->breakpoints->vdso + (uint64_t)(found - (const char *)header)
		       : 0;
}

static bool run_system_call(const struct task *task, int signal)
{
	for (int stops = 0, status; stops < 2;) {
		if (ptrace(PTRACE_SYSCALL, task->id, 0, (long)signal) != 0 ||
		    !task_await_stop(task) || waitpid(task->id, &status, __WALL) < 0)
			return false;
		stops += WSTOPSIG(status) == (SIGTRAP | 0x80);
		/* Only SIGSTOP gets past the mask. */
		signal = status >> 8 == SIGSTOP ? SIGSTOP : 0;
	}
	return true;
}

/*
 * Has the thread set the action, or read it. Every signal is blocked meanwhile, which puts the
 * one that it stopped for, if given, back in its queue.
 */
static bool call_sigaction(const struct task *task, bool set, int signal)
{
	struct process *process = task->process;
	const uint64_t pc = system_call_address(process), mask = read_mask(task);
	const int memory = process->breakpoints->memory;
	const size_t size = sizeof process->trap_action;
	struct registers saved, call;

	if (!pc || !registers_read(&saved, task->id))
		return false;

	const uint64_t room = (registers_sp(&saved) - cpu.red_zone - size) & ~UINT64_C(15);
	const uint64_t arguments[] = {SIGTRAP, set ? room : 0, set ? 0 : room, sizeof mask};

	if (pwrite(memory, &process->trap_action, size, (off_t)room) != (ssize_t)size)
		return false;
	call = saved;
	registers_set_call(&call, pc, SYS_rt_sigaction, arguments);
	registers_write(&call, task->id);
	write_mask(task, UINT64_MAX);

	const bool ok = run_system_call(task, signal) &&
			pread(memory, &process->trap_action, size, (off_t)room) == (ssize_t)size;

	registers_write(&saved, task->id);
	write_mask(task, mask);
	/* One more stop restarts an interrupted call, and shows any group stop that was missed. */
	ptrace(PTRACE_INTERRUPT, task->id, 0, 0);
	return ok;
}

void sigtrap_note_action(struct task *task)
{
	const bool ignored = procfs_has_signal(task->id, "SigIgn", SIGTRAP);

	task->process->trap_action = (struct kernel_action){.handler = ignored};
	if (procfs_has_signal(task->id, "SigCgt", SIGTRAP))
		call_sigaction(task, false, 0);
}

bool sigtrap_was_blocked(struct task *task)
{
	if (task->mask_stale) {
		const uint64_t now = read_mask(task);

		/* Changed behind the alerts, as glibc does around a clone: to all or none. */
		if (now != (task->mask & ~SIGNAL_BIT(SIGTRAP)))
			task->mask = now | (blocks_all(now) ? SIGNAL_BIT(SIGTRAP) : 0);
		task->mask_stale = false;
	}
	return task->mask & SIGNAL_BIT(SIGTRAP);
}

int sigtrap_undo(struct task *task, bool blocked, bool pending)
{
	const uint64_t handler = task->process->trap_action.handler;
	const int signal = pending ? SIGTRAP : 0;

	if (blocked)
		write_mask(task, read_mask(task) | SIGNAL_BIT(SIGTRAP));
	if (handler == HANDLER_IGNORE || (blocked && handler != HANDLER_DEFAULT))
		return call_sigaction(task, true, signal) ? 0 : signal;
	return signal;
}

/* Their stops are collected later, so none can reset the action until this signal is taken. */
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
