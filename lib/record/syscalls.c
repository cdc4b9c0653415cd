#include "record/syscalls.h"

#include <limits.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/alloc.h"
#include "record/arch.h"
#include "record/sigtrap.h"

#ifndef PR_SET_SYSCALL_USER_DISPATCH
#define PR_SET_SYSCALL_USER_DISPATCH 59
#endif
#ifndef SYS_mmap
#define SYS_mmap SYS_mmap2
#endif

#define OBSTACLE_SHUT_OUT "the program shuts tracers out"

bool program_is_privileged(const char *path)
{
	struct stat file;

	return geteuid() != 0 && stat(path, &file) == 0 && S_ISREG(file.st_mode) &&
	       access(path, X_OK) == 0 &&
	       ((file.st_mode & S_ISUID && file.st_uid != geteuid()) ||
		(file.st_mode & S_ISGID && file.st_gid != getegid()) ||
		getxattr(path, "security.capability", NULL, 0) > 0);
}

static bool executes_privileged(const struct task *task)
{
	char name[PATH_MAX] = {0};

	if (!memory_read(task_memory(task), task->arguments[0], name, sizeof name - 1))
		return false;

	char *path = xasprintf("/proc/%d/%s/%s", task->id, *name == '/' ? "root" : "cwd", name);
	const bool privileged = program_is_privileged(path);

	free(path);
	return privileged;
}

static bool sets_trap_action(const struct task *task)
{
	return task->call == SYS_rt_sigaction && task->arguments[0] == SIGTRAP &&
	       task->arguments[1];
}

static bool is_prctl(const struct task *task, uint64_t option)
{
	return task->call == SYS_prctl && task->arguments[0] == option;
}

static bool sets_filter(const struct task *task)
{
	return is_prctl(task, PR_SET_SECCOMP) || is_prctl(task, PR_SET_SYSCALL_USER_DISPATCH) ||
	       (task->call == SYS_seccomp && task->arguments[0] <= SECCOMP_SET_MODE_FILTER);
}

/*
 * These calls shut out a tracer that lacks CAP_SYS_PTRACE, as even root does in most containers.
 * The tracer could then not remove the breakpoints that the program's children inherit.
 */
static bool may_shut_tracer_out(const struct task *task)
{
	switch (task->call) {
	case SYS_setgid:
	case SYS_setregid:
	case SYS_setresgid:
	case SYS_setresuid:
	case SYS_setreuid:
	case SYS_setuid:
		return geteuid() == 0;
	default:
		return is_prctl(task, PR_SET_DUMPABLE) && !task->arguments[1];
	}
}

static const char *on_entry(struct task *task)
{
	struct process *process = task->process;
	const size_t size = sizeof task->new_action;

	/* The call may overwrite the new action with the old. */
	if (!sets_trap_action(task) ||
	    memory_read(task_memory(task), task->arguments[1], &task->new_action, size) != size)
		task->new_action = process->trap_action;
	if (task->call == SYS_execve && executes_privileged(task)) {
		task->leaving = true;
		/* The exec may fail. After vfork, the parent still needs the breakpoints. */
		if (process->breakpoints->holders == 1)
			return "the program executes a privileged one";
	}
	/* A call of seccomp usually follows, which has no library function to put a hook on. */
	if (is_prctl(task, PR_SET_NO_NEW_PRIVS))
		task_watch_syscalls(task, BUDGET_PROGRAM);
	process->filtered |= sets_filter(task);
	if ((sets_filter(task) || sets_trap_action(task)) &&
	    sigtrap_is_at_risk(process, &task->new_action))
		return OBSTACLE_FILTER;
	/* Root can wait for the outcome, since an open mem file still serves to remove breakpoints.
	 */
	return may_shut_tracer_out(task) && (geteuid() != 0 || process->breakpoints->memory < 0)
		       ? OBSTACLE_SHUT_OUT
		       : NULL;
}

static void on_success(struct task *task, uint64_t result, struct targets *targets)
{
	struct breakpoints *breakpoints = task->process->breakpoints;
	const uint64_t *arguments = task->arguments;
	const uint64_t page = (uint64_t)getpagesize();

	if (sets_trap_action(task))
		task->process->trap_action = task->new_action;
	if (task->call == SYS_munmap)
		breakpoints_unmap(breakpoints, arguments[0],
				  (arguments[1] + page - 1) / page * page);
	if (task->call == SYS_mmap && arguments[2] & PROT_EXEC && !(arguments[3] & MAP_ANONYMOUS)) {
		breakpoints_unmap(breakpoints, result, (arguments[1] + page - 1) / page * page);
		breakpoints_scan(breakpoints, task->id, targets);
		task_watch_syscalls(task, BUDGET_THREAD);
	}
}

const char *syscalls_observe(struct task *task, struct targets *targets)
{
	struct __ptrace_syscall_info info;
	const bool entered = task->in_call;

	task->in_call = false;
	if (ptrace(PTRACE_GET_SYSCALL_INFO, task->id, sizeof info, &info) <= 0 ||
	    info.arch != cpu.audit_arch) {
		task->syscall_budget = 0;
	} else if (info.op == PTRACE_SYSCALL_INFO_ENTRY) {
		task->in_call = true;
		task->call = info.entry.nr;
		memcpy(task->arguments, info.entry.args, sizeof task->arguments);
		return on_entry(task);
	} else {
		if (entered && !info.exit.is_error)
			on_success(task, (uint64_t)info.exit.rval, targets);
		sigtrap_note_mask(task);
		task->syscall_budget -= task->syscall_budget > 0;
		if (entered && may_shut_tracer_out(task) &&
		    !memory_admits_tracer(task->id, info.instruction_pointer))
			return OBSTACLE_SHUT_OUT;
	}
	return NULL;
}
