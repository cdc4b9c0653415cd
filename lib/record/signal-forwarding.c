#include "record/signal-forwarding.h"

#include <fcntl.h>
#include <sys/param.h>
#include <sys/ptrace.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "record/procfs.h"

enum {
	DELAY_TICKS = 4
};

enum arrival {
	ARRIVED_NOT,
	ARRIVED_FOR_ALL,
	ARRIVED_FOR_US, /* sent by kill, perhaps to us alone */
};

static const int forwarded[] = {SIGHUP,	 SIGINT,  SIGQUIT, SIGUSR1, SIGUSR2, SIGPIPE, SIGALRM,
				SIGTERM, SIGCONT, SIGTSTP, SIGTTIN, SIGTTOU, SIGWINCH};

static volatile sig_atomic_t arrivals[NSIG], ticked, command_id, own_id;

static void on_signal(int signal, siginfo_t *info, void *context)
{
	const bool sent = info->si_code <= 0;

	(void)context;
	if (signal == SIGALRM && !sent)
		ticked = true;
	else if (sent && info->si_pid != command_id && info->si_pid != own_id)
		arrivals[signal] = ARRIVED_FOR_US;
	else if (!arrivals[signal])
		arrivals[signal] = ARRIVED_FOR_ALL;
}

static void catch_signal(int signal)
{
	sigaction(signal, &(struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO},
		  NULL);
}

static void mask_forwarded(int how)
{
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < COUNT_OF(forwarded); i++)
		sigaddset(&set, forwarded[i]);
	sigprocmask(how, &set, NULL);
}

static void set_clock(suseconds_t microseconds)
{
	const struct timeval period = {0, microseconds};

	setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL);
}

void forwarding_start(struct forwarding *forwarding, pid_t command)
{
	command_id = forwarding->command = command;
	own_id = getpid();
	for (size_t i = 0; i < COUNT_OF(forwarded); i++)
		catch_signal(forwarded[i]);
	/* Our parent may have left SIGCHLD ignored, which would lose the command's status. */
	sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL, .sa_flags = SA_NOCLDSTOP},
		  NULL);
	/* A warning may go to a file that the command has filled to its limit. */
	signal(SIGXFSZ, SIG_IGN);
	mask_forwarded(SIG_UNBLOCK);
	forwarding_set_pace(forwarding, TICKS_PER_SECOND);
}

void forwarding_set_pace(struct forwarding *forwarding, unsigned wakeups_per_second)
{
	forwarding->wakeups_per_tick =
		MAX((wakeups_per_second + TICKS_PER_SECOND - 1) / TICKS_PER_SECOND, 1);
	set_clock((suseconds_t)(1000000 / TICKS_PER_SECOND / forwarding->wakeups_per_tick));
}

static bool is_stop(int signal)
{
	return signal == SIGSTOP || signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU;
}

/* Whether the signal that a traced thread stopped for came from another process. */
static bool is_from_outside(pid_t thread, pid_t command)
{
	siginfo_t info;

	return ptrace(PTRACE_GETSIGINFO, thread, 0, &info) == 0 && info.si_code <= 0 &&
	       info.si_pid != command;
}

void forwarding_observe(struct forwarding *forwarding, pid_t thread, int status, bool traced)
{
	const int signal = WIFSTOPPED(status) ? WSTOPSIG(status) : 0;
	const int event = status >> 16;

	if (signal < NSIG && !event)
		forwarding->seen_until[signal] = forwarding->ticks + 2 * DELAY_TICKS;
	if (is_stop(signal) && !event)
		forwarding->stopped_from_outside = is_from_outside(thread, forwarding->command);
	forwarding->command_stop =
		is_stop(signal) && (!traced || event == PTRACE_EVENT_STOP) ? signal : 0;
}

/* Whether a shell with job control has us, or the command's own group, in the foreground. */
static bool is_foreground_job(int terminal)
{
	const pid_t foreground = tcgetpgrp(terminal), shell = getppid();

	return foreground > 0 && (foreground == getpgrp() || foreground == getpgid(command_id)) &&
	       getsid(shell) == getsid(0) && getpgid(shell) != getpgrp();
}

static void stop_self(int stop)
{
	signal(stop, SIG_DFL);
	raise(stop);
	catch_signal(stop);
}

/*
 * A stopped tracer would keep the command from its signal, so the command goes first. If it stops
 * alone at a terminal, the shell waits for us to do so too. Whoever stops it from outside will
 * continue it from there, which takes a running tracer.
 */
static void follow_stop(struct forwarding *forwarding)
{
	const int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC);
	const bool had_terminal = is_foreground_job(terminal);

	if (forwarding->stop_signal || (had_terminal && !forwarding->stopped_from_outside)) {
		stop_self(forwarding->stop_signal ? forwarding->stop_signal
						  : forwarding->command_stop);
		forwarding->command_stop = 0;
		if (had_terminal && tcgetpgrp(terminal) == getpgrp())
			tcsetpgrp(terminal, getpgid(forwarding->command));
	}
	forwarding->stop_signal = 0;
	if (terminal >= 0)
		close(terminal);
}

static void receive(struct forwarding *forwarding, int signal, enum arrival arrival)
{
	if (is_stop(signal))
		forwarding->stop_signal = signal;
	else if (signal != SIGCONT && signal != SIGWINCH)
		forwarding->interrupted = true;
	if (arrival == ARRIVED_FOR_US && forwarding->command && !forwarding->pass_at[signal])
		forwarding->pass_at[signal] = forwarding->ticks + DELAY_TICKS;
}

enum clock_event forwarding_tick(struct forwarding *forwarding)
{
	if (!ticked)
		return CLOCK_SILENT;
	ticked = false;
	if (++forwarding->wakeups % forwarding->wakeups_per_tick)
		return CLOCK_WAKEUP;
	forwarding->ticks++;
	for (size_t i = 0; i < COUNT_OF(forwarded); i++) {
		const int signal = forwarded[i];
		const enum arrival arrival = (enum arrival)arrivals[signal];

		if (arrival) {
			arrivals[signal] = ARRIVED_NOT;
			receive(forwarding, signal, arrival);
		}
		if (forwarding->pass_at[signal] == forwarding->ticks) {
			if (forwarding->command &&
			    forwarding->seen_until[signal] < forwarding->ticks)
				kill(forwarding->command, signal);
			forwarding->pass_at[signal] = forwarding->seen_until[signal] = 0;
		}
	}
	if (forwarding->command_stop && procfs_is_stopped(forwarding->command))
		follow_stop(forwarding);
	return CLOCK_TICK;
}

void forwarding_stop(void)
{
	set_clock(0);
	mask_forwarded(SIG_BLOCK);
}
