#include "record/tracees.h"

#include <errno.h>
#include <linux/kcmp.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "record/arch.h"
#include "record/syscalls.h"

enum {
	OPTIONS = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
		  PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD,
};

static struct process *new_process(pid_t id, bool late)
{
	struct process *process = xcalloc(1, sizeof *process);

	process->id = id;
	process->breakpoints = breakpoints_new(id, late);
	return process;
}

static bool seize(pid_t thread, long options)
{
	errno = ENOSYS;
	return cpu.machine != EM_NONE && ptrace(PTRACE_SEIZE, thread, 0, options) == 0;
}

bool tracees_seize_command(struct tasks *tasks, pid_t command, bool dies_with_tracer)
{
	if (!seize(command, OPTIONS | (dies_with_tracer ? PTRACE_O_EXITKILL : 0)))
		return false;

	/* Until the exec the process is a copy of this program, and of no interest. */
	struct process *process = new_process(command, false);

	process->scanned = true;
	tasks_join(tasks, tasks_get(tasks, command), process);
	return true;
}

static void join_run(struct process *process, const struct task *parent)
{
	if (!parent || !parent->process)
		return;
	run_drop(process->breakpoints->run);
	process->breakpoints->run = run_hold(parent->process->breakpoints->run);
}

bool tracees_attach(struct tasks *tasks, pid_t id, pid_t forked_from)
{
	struct process *process = NULL;
	int cause = ESRCH;
	bool missed = false;

	/* A thread that is not yet seized may start another. */
	for (bool found = true; found;) {
		size_t count;
		pid_t *threads = procfs_threads(id, &count);

		found = false;
		for (size_t i = 0; i < count; i++) {
			if (!seize(threads[i], OPTIONS)) {
				cause = errno;
				missed |= procfs_tracer(threads[i]) != getpid() &&
					  !procfs_is_dead(threads[i]);
				continue;
			}
			process = process ? process : new_process(threads[i], true);
			process->id = id;
			tasks_join(tasks, tasks_get(tasks, threads[i]), process);
			ptrace(PTRACE_INTERRUPT, threads[i], 0, 0);
			found = true;
		}
		free(threads);
	}
	if (process)
		join_run(process, tasks_find(tasks, forked_from));
	/* A breakpoint would kill the thread that was missed. */
	if (process && missed) {
		process->breakpoints->withdrawn = true;
		process->breakpoints->obstacle = "one of the program's threads cannot be traced";
	}
	errno = cause;
	return process;
}

static pid_t event_thread(const struct task *task)
{
	unsigned long thread = 0;

	ptrace(PTRACE_GETEVENTMSG, task->id, 0, &thread);
	return (pid_t)thread;
}

/* Every other thread has gone, and the one that called exec has taken the leader's number. */
struct task *tracees_replace_by_exec(struct tasks *tasks, struct task *task)
{
	const pid_t id = task->id;
	struct task *caller = tasks_find(tasks, event_thread(task));

	if (caller && caller != task)
		tasks_remove(tasks, caller);
	tasks_remove(tasks, task);
	task = tasks_get(tasks, id);
	tasks_join(tasks, task, new_process(id, false));
	return task;
}

/* Not every kernel has kcmp. Apart from vfork, only unusual calls of clone need it. */
static bool share_memory(const struct task *parent, pid_t child, int event)
{
	const long order = syscall(SYS_kcmp, parent->id, child, KCMP_VM, 0, 0);

	return order < 0 ? event == PTRACE_EVENT_VFORK : order == 0;
}

static struct process *forked_process(const struct process *parent, pid_t id, bool shared)
{
	struct process *process = xmalloc(sizeof *process);

	*process = *parent;
	process->id = id;
	process->threads = NULL;
	process->breakpoints = breakpoints_fork(parent->breakpoints, id, shared);
	return process;
}

struct task *tracees_add_clone(struct tasks *tasks, const struct task *parent, int event)
{
	const pid_t id = event_thread(parent);
	siginfo_t info;

	/* The child may have been killed and collected already. */
	if (!id || waitid(P_PID, (id_t)id, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0)
		return NULL;

	struct task *child = tasks_get(tasks, id);
	struct process *process = parent->process;

	if (child->process)
		return NULL;
	tasks_join(tasks, child,
		   tgkill(process->id, id, 0) == 0 || errno == EPERM
			   ? process
			   : forked_process(process, id, share_memory(parent, id, event)));
	task_watch_syscalls(child, event == PTRACE_EVENT_FORK && process->breakpoints->hook_count
					   ? BUDGET_FORK
					   : BUDGET_THREAD);
	child->blocks_trap_selectively = parent->blocks_trap_selectively;
	return child->early_status ? child : NULL;
}

void tracees_adopt(struct tasks *tasks, struct task *task)
{
	tasks_join(tasks, task, new_process(task->id, true));
}
