#include "record/syscall-injection.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "record/arch.h"

static const uint64_t call_numbers[] = {
	[INJECT_MPROTECT] = SYS_mprotect,
	[INJECT_SIGACTION] = SYS_rt_sigaction,
};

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

/* A child of the recorder makes the call, because the filter may kill the caller. */
static bool try_call(enum injection call)
{
	const pid_t child = fork();
	int status;

	if (child == 0) {
		prctl(PR_SET_DUMPABLE, 0);
		_exit(call == INJECT_MPROTECT
			      ? mprotect(NULL, 0, PROT_READ | PROT_WRITE | PROT_EXEC) != 0
			      : signal(SIGTRAP, SIG_DFL) == SIG_ERR);
	}
	return child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && !status;
}

/* The thread may have inherited a filter from the recorder, as everything in a container does. */
static bool inherited_filter_allows(enum injection call)
{
	static bool tried[COUNT_OF(call_numbers)], allowed[COUNT_OF(call_numbers)];

	if (!tried[call])
		allowed[call] = try_call(call);
	tried[call] = true;
	return allowed[call];
}

bool task_has_own_filter(const struct task *task)
{
	const uint64_t filters = procfs_seccomp_filters(task->id);

	return task->process->filtered || filters == UINT64_MAX ||
	       (filters && filters != procfs_seccomp_filters(getpid()));
}

bool inject_is_safe(const struct task *task, enum injection call)
{
	return system_call_address(task->process) && !task_has_own_filter(task) &&
	       (!procfs_seccomp_filters(task->id) || inherited_filter_allows(call));
}

static bool run_system_call(const struct task *task, int signal)
{
	struct __ptrace_syscall_info info;

	for (int stops = 0, status; stops < 2;) {
		if (ptrace(PTRACE_SYSCALL, task->id, 0, (long)signal) != 0 ||
		    !task_await_stop(task) || waitpid(task->id, &status, __WALL) < 0)
			return false;
		stops += WSTOPSIG(status) == (SIGTRAP | 0x80);
		/* Only SIGSTOP gets past the mask. */
		signal = status >> 8 == SIGSTOP ? SIGSTOP : 0;
	}
	return ptrace(PTRACE_GET_SYSCALL_INFO, task->id, sizeof info, &info) > 0 && !info.exit.rval;
}

bool inject_call(const struct task *task, enum injection call, const uint64_t arguments[4],
		 int signal)
{
	const uint64_t mask = task_read_mask(task);
	struct registers saved, calling;

	if (task->in_call || !inject_is_safe(task, call) || !registers_read(&saved, task->id))
		return false;
	calling = saved;
	registers_set_call(&calling, system_call_address(task->process), call_numbers[call],
			   arguments);
	if (!registers_write(&calling, task->id))
		return false;
	task_write_mask(task, UINT64_MAX);

	const bool ok = run_system_call(task, signal);

	registers_write(&saved, task->id);
	task_write_mask(task, mask);
	/* One more stop restarts an interrupted call, and shows any group stop that was missed. */
	ptrace(PTRACE_INTERRUPT, task->id, 0, 0);
	return ok;
}
