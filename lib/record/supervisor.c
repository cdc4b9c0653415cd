#include "record/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/rescue.h"
#include "record/resources.h"

struct supervisor {
	const struct recording_plan *plan;
	struct supervision *shared;
	pid_t command, recorder; /* our children; 0 once they have ended */
	int command_status, recorder_status;
};

bool supervision_is_needed(const struct recording_plan *plan)
{
	return plan->command ? plan->follow || plan->interval || plan->duration ||
				       plan->best_effort || plan->own_symbols
			     : plan->breakpoints;
}

bool supervision_is_over(const struct supervision *supervision)
{
	return supervision->over || getppid() != supervision->supervisor;
}

static void end_recording(const struct supervisor *supervisor)
{
	/* The signal only cuts the recorder's wait short. */
	if (supervisor->recorder && !atomic_exchange(&supervisor->shared->over, true))
		kill(supervisor->recorder, SIGCONT);
}

static void on_command_end(struct supervisor *supervisor, int status)
{
	struct forwarding *forwarding = &supervisor->shared->forwarding;

	supervisor->command_status = status;
	supervisor->command = forwarding->command = forwarding->command_stop = 0;
	/* A signal that the command has survived or dealt with was not meant for the recording. */
	forwarding->interrupted &= WIFSIGNALED(status);
	if (!supervisor->shared->started && supervisor->recorder)
		kill(supervisor->recorder, SIGKILL);
	else if (!supervisor->plan->follow)
		end_recording(supervisor);
}

static void on_recorder_end(struct supervisor *supervisor, int status)
{
	struct supervision *shared = supervisor->shared;

	supervisor->recorder = 0;
	shared->traces_command = false;
	rescue_processes(&shared->traced);
	supervisor->recorder_status = WIFSIGNALED(status) ? W_EXITCODE(STATUS_SYSTEM, 0) : status;
	if (WIFSIGNALED(status) && WTERMSIG(status) == SIGSYS)
		diag_warn("a seccomp filter killed the recorder; in a systemd unit, add "
			  "SystemCallFilter=@debug");
	else if (WIFSIGNALED(status) && (shared->started || !supervisor->command_status))
		diag_warn("the recorder died (%s); the program runs on unrecorded",
			  strsignal(WTERMSIG(status)));
}

/* Nobody waits for a detached recorder, so it may take its time, as for a signal of its own. */
static void on_interruption(const struct supervisor *supervisor)
{
	supervisor->shared->forwarding.interrupted = false;
	if (supervisor->plan->detach && supervisor->recorder)
		kill(supervisor->recorder, SIGTERM);
	else
		end_recording(supervisor);
}

static _Noreturn void supervise(struct supervisor *supervisor)
{
	struct supervision *shared = supervisor->shared;

	while (supervisor->command || supervisor->recorder) {
		int status;
		const pid_t child = waitpid(-1, &status, WUNTRACED);

		if (child > 0 && child == supervisor->command && !WIFSTOPPED(status))
			on_command_end(supervisor, status);
		else if (child > 0 && child == supervisor->command && !shared->traces_command)
			forwarding_observe(&shared->forwarding, child, status, false);
		else if (child > 0 && child == supervisor->recorder && !WIFSTOPPED(status))
			on_recorder_end(supervisor, status);
		forwarding_tick(&shared->forwarding);
		if (shared->forwarding.interrupted && !supervisor->command)
			on_interruption(supervisor);
	}

	const int command = supervisor->command_status;
	const bool counts = command && (shared->started || WIFSIGNALED(command));

	_exit(command_mirror_status(
		counts || supervisor->plan->best_effort ? command : supervisor->recorder_status));
}

/* Whoever waits for the command to close a pipe or a socket should not have to wait for us. */
static void leave_descriptors_to_command(int kept)
{
	const int null = open("/dev/null", O_RDWR);

	dup2(null, STDIN_FILENO);
	dup2(null, STDOUT_FILENO);
	resources_close_descriptors(kept);
}

static struct supervision *share(const struct recording_plan *plan, struct error *error)
{
	struct command command = {.arguments = plan->command,
				  .divert_output = plan->divert_output,
				  .runs_regardless = plan->best_effort,
				  .keeps_id = plan->detach};
	struct supervision *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE,
					  MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (shared == MAP_FAILED) {
		error_set(error, STATUS_SYSTEM, "cannot map memory: %s", strerror(errno));
	} else if (!plan->command || command_fork(&command, error)) {
		shared->command = command;
		shared->supervisor = getpid();
		return shared;
	}
	if (plan->best_effort)
		command_exec(&command);
	return NULL;
}

struct supervision *supervision_start(const struct recording_plan *plan, struct error *error)
{
	struct supervision *shared = share(plan, error);

	if (!shared)
		return NULL;

	struct supervisor supervisor = {plan, shared,
					.command = plan->detach ? 0 : shared->command.id};

	if (plan->quiet)
		dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
	if (plan->detach) {
		setsid();
		leave_descriptors_to_command(shared->command.channel);
	}
	forwarding_start(&shared->forwarding, supervisor.command);
	supervisor.recorder = fork();
	if (supervisor.recorder == 0) {
		/* What kills the supervisor by its name or its process group must spare us. */
		prctl(PR_SET_NAME, "prof-tracer");
		setsid();
		return shared;
	}
	if (supervisor.recorder < 0) {
		diag_warn("cannot start a process: %s", strerror(errno));
		supervisor.recorder = 0;
		supervisor.recorder_status = W_EXITCODE(STATUS_SYSTEM, 0);
	}
	if (plan->command)
		close(shared->command.channel);
	supervise(&supervisor);
}
