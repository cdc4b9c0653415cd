/* Things that programs do with signals, and with SIGTRAP above all. */
#include "record.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

FUNCTION(first)
FUNCTION(second)
FUNCTION(in_handler)
TIMES_256(FUNCTION, fresh)

static atomic_int handled, slow;

/* Hits a breakpoint that nothing has hit before. */
static void enter_fresh(void)
{
	static void (*const functions[])(void) = {TIMES_256(LISTED, fresh)};
	static atomic_uint next;

	functions[next++ % 256]();
}

APART void handler(int signal)
{
	(void)signal;
	in_handler();
	enter_fresh();
	if (slow)
		make_system_calls();
	handled++;
}

APART void shows(void)
{
	struct sigaction action;
	sigset_t blocked, pending;

	enter_fresh();
	sigaction(SIGTRAP, NULL, &action);
	sigprocmask(SIG_BLOCK, NULL, &blocked);
	sigpending(&pending);
	printf("%s blocked=%d pending=%d handled=%d\n",
	       action.sa_handler == SIG_DFL   ? "default"
	       : action.sa_handler == SIG_IGN ? "ignored"
					      : "caught",
	       sigismember(&blocked, SIGTRAP), sigismember(&pending, SIGTRAP), handled);
}

static void catch_with(int signal, int flags, int block_all)
{
	struct sigaction action = {.sa_handler = handler, .sa_flags = flags};

	if (block_all)
		sigfillset(&action.sa_mask);
	sigaction(signal, &action, NULL);
}

APART void catches(void)
{
	catch_with(SIGTRAP, 0, 0);
}

APART void catches_slowly(void)
{
	slow = 1;
	catches();
}

APART void catches_once(void)
{
	catch_with(SIGTRAP, SA_RESETHAND, 0);
}

APART void ignores(void)
{
	signal(SIGTRAP, SIG_IGN);
}

static void change_mask(int how)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGTRAP);
	sigprocmask(how, &set, NULL);
}

APART void blocks(void)
{
	change_mask(SIG_BLOCK);
}

APART void unblocks(void)
{
	change_mask(SIG_UNBLOCK);
}

APART void raises(void)
{
	raise(SIGTRAP);
}

APART void takes_other(void)
{
	catch_with(SIGUSR1, 0, 1);
	raise(SIGUSR1);
}

#ifdef __x86_64__
/* Its own trap is the first instruction, where a breakpoint would go. */
__asm__(".text\n.type traps, @function\ntraps: int3\nret\n.size traps, 2\n");
void traps(void);
#else
#define traps raises
#endif

static void *raise_thread(void *unused)
{
	for (int i = 0; i < 60; i++)
		raise(SIGTRAP);
	return unused;
}

APART void raises_in_threads(void)
{
	in_threads(raise_thread);
}

static void *masked_thread(void *unused)
{
	sigset_t set;

	sigfillset(&set);
	pthread_sigmask(SIG_BLOCK, &set, NULL);
	make_system_calls();
	enter_fresh();
	pthread_sigmask(SIG_BLOCK, NULL, &set);
	printf("blocked=%d\n", sigismember(&set, SIGTRAP));
	return unused;
}

APART void blocks_in_threads(void)
{
	in_threads(masked_thread);
}

APART void counts_terms(void)
{
	catch_with(SIGTERM, 0, 0);
	announce("ready");
	for (int i = 0; !handled && i < 6000; i++)
		usleep(10000);
	for (int i = 0; i < 30; i++)
		usleep(10000);
	printf("handled=%d\n", handled);
}

APART void stops_child(void)
{
	const pid_t child = fork();
	int status;

	if (child == 0) {
		raise(SIGSTOP);
		first();
		_exit(7);
	}
	waitpid(child, &status, WUNTRACED);
	printf("stopped: %#x\n", status);
	usleep(50000);
	printf("meanwhile: %d\n", waitpid(child, &status, WNOHANG));
	kill(child, SIGCONT);
	report_child();
}

/* Two calls that a tracer might bring about are fatal from now on. */
static void confine(int calls_between)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_rt_sigaction, 1, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_restart_syscall, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	const struct sock_fprog program = {sizeof rules / sizeof *rules, rules};

	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	while (calls_between--)
		syscall(SYS_getppid);
	if (syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &program) != 0)
		exit(1);
}

APART void confines(void)
{
	confine(0);
}

APART void confines_unseen(void)
{
	confine(1000);
}

APART void sleeps_through_child(void)
{
	if (fork() == 0)
		_exit(usleep(50000));
	printf("slept: %d\n", usleep(300000));
}

int main(int argc, char **argv)
{
	static const struct act acts[] = {
		ACT(blocks),
		ACT(blocks_in_threads),
		ACT(catches),
		ACT(catches_once),
		ACT(catches_slowly),
		ACT(confines),
		ACT(counts_terms),
		ACT(confines_unseen),
		ACT(first),

		ACT(ignores),
		ACT(raises),
		ACT(raises_in_threads),
		ACT(second),
		ACT(shows),
		ACT(sleeps_through_child),
		ACT(stops_child),
		ACT(takes_other),
		ACT(traps),
		ACT(unblocks),
		{0},
	};

	return argc > 1 ? perform(acts, argv + 1) : 2;
}
