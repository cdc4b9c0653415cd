/* usage: record-forbid WHAT COMMAND...: runs the command with one of the calls below denied. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <unistd.h>

/* It applies when the argument, masked, has the value. */
static const struct rule {
	const char *name;
	unsigned call, verdict, argument, mask, value;
} rules[] = {
	{"perf", SYS_perf_event_open, SECCOMP_RET_ERRNO | EACCES},
	{"ptrace", SYS_ptrace, SECCOMP_RET_ERRNO | EPERM},
	{"debug", SYS_ptrace, SECCOMP_RET_KILL_PROCESS},
	{"pwrite", SYS_pwrite64, SECCOMP_RET_ERRNO | EIO},
	{"poke", SYS_ptrace, SECCOMP_RET_ERRNO | EIO, 0, ~0u, PTRACE_POKEDATA},
	{"trap_action", SYS_rt_sigaction, SECCOMP_RET_KILL_PROCESS, 0, ~0u, SIGTRAP},
	{"writable_code", SYS_mprotect, SECCOMP_RET_KILL_PROCESS, 2, PROT_WRITE | PROT_EXEC,
	 PROT_WRITE | PROT_EXEC},
	{0},
};

int main(int argc, char **argv)
{
	const struct rule *rule = rules;

	while (argc > 2 && rule->name && strcmp(rule->name, argv[1]) != 0)
		rule++;
	if (argc < 3 || !rule->name)
		return 2;

	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, rule->call, 0, 4),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
			 offsetof(struct seccomp_data, args[rule->argument])),
		BPF_STMT(BPF_ALU | BPF_AND | BPF_K, rule->mask),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, rule->value, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, rule->verdict),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	const struct sock_fprog program = {sizeof filter / sizeof *filter, filter};

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0)
		execvp(argv[2], argv + 2);
	perror(argv[2]);
	return 1;
}
