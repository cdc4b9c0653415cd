#include "record/syscalls.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/alloc.h"
#include "record/cpu.h"
#include "record/sigtrap.h"

#ifndef SYS_mmap
#define SYS_mmap SYS_mmap2
#endif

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

	if (pread(task->process->breakpoints->memory, name, sizeof name - 1,
		  (off_t)task->arguments[0]) <= 0)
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

static void enter(struct task *task)
{
	struct breakpoints *breakpoints = task->process->breakpoints;

	/* The call may overwrite the new action with the old. */
	if (sets_trap_action(task) && pread(breakpoints->memory, &task->new_action,
					    sizeof task->new_action, (off_t)task->arguments[1]) < 0)
		task->new_action = task->process->trap_action;
	if (task->call == SYS_execve && executes_privileged(task))
		task->leaving = true;
	/* Nobody could lift the breakpoints that its children would inherit. */
	if (task->call == SYS_prctl && task->arguments[0] == PR_SET_DUMPABLE &&
	    !task->arguments[1] && geteuid() != 0)
		breakpoints_withdraw(breakpoints);
}

static void succeed(struct task *task, uint64_t result, struct targets *targets)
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
		task_grant(task, CREDIT_THREAD);
	}
}

void syscalls_observe(struct task *task, struct targets *targets)
{
	struct __ptrace_syscall_info info;
	const bool entered = task->in_call;

	task->in_call = false;
	if (ptrace(PTRACE_GET_SYSCALL_INFO, task->id, sizeof info, &info) <= 0 ||
	    info.arch != cpu.audit_arch) {
		task->credit = 0;
	} else if (info.op == PTRACE_SYSCALL_INFO_ENTRY) {
		task->in_call = true;
		task->call = info.entry.nr;
		memcpy(task->arguments, info.entry.args, sizeof task->arguments);
		enter(task);
	} else {
		if (entered && !info.exit.is_error)
			succeed(task, (uint64_t)info.exit.rval, targets);
		sigtrap_note_mask(task);
		task->credit -= task->credit > 0;
	}
}
