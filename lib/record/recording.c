#include "record/recording.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/input.h"
#include "base/text.h"
#include "record/command.h"
#include "record/resources.h"
#include "record/signal-forwarding.h"
#include "record/syscalls.h"

enum {
	/* Enough to remove the breakpoints with, once no other memory is to be had. */
	RESERVE_BYTES = 8 << 20
};

static bool find_command(struct recording *recording, const char *name, struct error *error)
{
	char *path = command_find(name);
	struct stat file;

	recording->program = path ? realpath(path, NULL) : NULL;
	free(path);
	if (!recording->program) {
		recording->status = W_EXITCODE(EXIT_NOT_FOUND, 0);
		return fail(error, "%s: command not found", name);
	}
	if (stat(recording->program, &file) != 0 || !S_ISREG(file.st_mode) ||
	    access(recording->program, X_OK) != 0) {
		recording->status = W_EXITCODE(EXIT_CANNOT_RUN, 0);
		return fail(error, "%s: not an executable file", name);
	}
	return !program_is_privileged(recording->program) ||
	       fail(error, "%s runs with privileges of its own, so only root can record it", name);
}

static bool find_process(struct recording *recording, pid_t process, struct error *error)
{
	if (procfs_process(process) != process)
		return fail(error, "there is no process %d", process);
	return (recording->program = procfs_program(process)) ||
	       fail_errno(error, "cannot examine process %d", process);
}

/* The file that a basename will probably turn out to mean, for the caller to free; or NULL. */
static char *guess_file(const struct recording *recording, const char *name)
{
	if (equal(base_name(recording->program), name))
		return xstrdup(recording->program);
	return strstr(name, ".so") ? command_find_library(recording->program, name)
				   : command_find(name);
}

static bool precheck_binary(struct recording *recording, const char *name, struct error *error)
{
	if (strchr(name, '/'))
		return targets_require(&recording->targets, name, error);

	char *guess = guess_file(recording, name), *real = guess ? realpath(guess, NULL) : NULL;
	bool ok = true;

	if (real && equal(real, recording->program) && input_file_starts_with(real, ELFMAG))
		ok = targets_require(&recording->targets, real, error);
	else if (real && input_file_starts_with(real, ELFMAG))
		targets_precheck(&recording->targets, real);
	free(real);
	free(guess);
	return ok;
}

static bool choose_targets(struct recording *recording, const struct recording_plan *plan,
			   struct error *error)
{
	struct targets *targets = &recording->targets;

	targets->unresolved = plan->unresolved;
	targets->blocks = plan->blocks;
	targets->counts = plan->counts;
	targets->names = plan->binaries;
	targets->name_count = plan->binary_count;
	for (size_t i = 0; i < plan->binary_count && plan->command; i++)
		if (!precheck_binary(recording, plan->binaries[i], error))
			return false;
	if (!plan->binary_count && plan->every_module) {
		targets->scope = SCOPE_ALL;
	} else if (!plan->binary_count && plan->command &&
		   !input_file_starts_with(recording->program, ELFMAG)) {
		targets->scope = SCOPE_PROGRAMS;
	} else if (!plan->binary_count) {
		recording->default_name = recording->program;
		targets->names = &recording->default_name;
		targets->name_count = 1;
		if (plan->command && !targets_require(targets, recording->program, error))
			return fail(error, "%s; --binary names another program to profile",
				    error->message);
	}
	return plan->command || targets_require_mapped(targets, plan->process, error);
}

static const char *sampling_obstacle(int cause)
{
	return cause == EACCES || cause == EPERM
		       ? "forbidden; sysctl kernel.perf_event_paranoid=2 may allow them"
		       : strerror(cause);
}

/* Says what the profile will lack, given the errno of starting samples and of starting ptrace. */
static bool check_methods(const struct recording *recording, const struct recording_plan *plan,
			  int sampling_cause, int tracing_cause, struct error *error)
{
	if (!recording->traced && !recording->sampled)
		return fail_system(error, "cannot record: perf events: %s; ptrace: %s",
				   plan->samples ? sampling_obstacle(sampling_cause) : "turned off",
				   plan->breakpoints ? strerror(tracing_cause) : "turned off");
	if (plan->samples && !recording->sampled)
		diag_warn("the profile will show what ran but not where the time went (perf "
			  "events: %s)",
			  sampling_obstacle(sampling_cause));
	if (plan->breakpoints && !recording->traced)
		diag_warn("the profile will lack the functions that no sample hits (ptrace: %s)",
			  strerror(tracing_cause));
	return true;
}

static uint64_t now_in_milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

struct session {
	struct recording *recording;
	struct forwarding forwarding;
	pid_t process;
	uint64_t deadline; /* or 0 */
	bool attached, command_runs, recording_over;
	void *reserve; /* RESERVE_BYTES; NULL once memory has run out */
};

/* For the exit handler, while a recording lasts. */
static struct session *current_session;

static void end_recording(struct session *session)
{
	if (session->recording_over)
		return;
	session->recording_over = true;
	tracer_leave(&session->recording->tracer);
	perf_events_stop(&session->recording->perf);
}

static void on_status(struct session *session, pid_t thread, int status)
{
	struct tracer *tracer = &session->recording->tracer;
	const struct task *task = tasks_find(&tracer->tasks, thread);
	const bool is_command = session->command_runs && thread == session->process;

	if (is_command ||
	    (task && task->process && task->process->id == session->forwarding.command))
		forwarding_observe(&session->forwarding, thread, status, task);
	if (task || !is_command || status >> 16)
		tracer_handle(tracer, thread, status);
	if (is_command && !WIFSTOPPED(status)) {
		session->recording->status = status;
		session->command_runs = false;
		session->forwarding.command = 0;
		end_recording(session);
	}
}

static void on_tick(struct session *session)
{
	const bool quiet = tracer_tick(&session->recording->tracer);

	if (!session->reserve)
		return;
	if (quiet)
		targets_find_callees(&session->recording->targets);
	perf_events_read(&session->recording->perf);
	if ((session->deadline && now_in_milliseconds() >= session->deadline) ||
	    (session->attached &&
	     (session->forwarding.interrupted || procfs_has_ended(session->process))))
		end_recording(session);
}

static void await_end(struct session *session)
{
	const struct tasks *tasks = &session->recording->tracer.tasks;

	while (session->command_runs || !session->recording_over || tasks->count) {
		int status;
		const pid_t thread = waitpid(-1, &status, __WALL | WUNTRACED);

		if (thread > 0)
			on_status(session, thread, status);
		else if (errno == ECHILD)
			pause();
		if (forwarding_tick(&session->forwarding))
			on_tick(session);
	}
}

/* A failed allocation exits, which would kill the command or leave breakpoints in a server. */
static void release_at_exit(void)
{
	struct session *session = current_session;
	struct recording *recording = session ? session->recording : NULL;

	if (!recording)
		return;
	free(session->reserve);
	session->reserve = NULL;
	session->recording_over = true;
	diag_warn("no profile will be written; the program runs on unrecorded");
	tracer_abandon(&recording->tracer);
	await_end(session);
	_exit(recording->status ? command_mirror_status(recording->status) : STATUS_SYSTEM);
}

static void follow(struct session *session, const struct recording_plan *plan)
{
	if (plan->milliseconds)
		session->deadline = now_in_milliseconds() + plan->milliseconds;
	resources_survive_truncation();
	current_session = session;
	await_end(session);
	current_session = NULL;
}

static int start_sampling(struct recording *recording, const struct recording_plan *plan)
{
	recording->perf.targets = &recording->targets;
	recording->perf.sampler = &recording->sampler;
	recording->sampled = plan->samples &&
			     perf_events_start(&recording->perf, plan->process, plan->frequency);
	return errno;
}

static int start_tracing(struct recording *recording, const struct recording_plan *plan,
			 pid_t process)
{
	recording->tracer.targets = &recording->targets;
	recording->traced =
		plan->breakpoints &&
		(plan->command ? tracer_seize_child : tracer_attach)(&recording->tracer, process);
	return errno;
}

static bool record_command(struct session *session, const struct recording_plan *plan,
			   struct error *error)
{
	struct recording *recording = session->recording;
	const int sampling_cause = start_sampling(recording, plan);
	struct command command;

	if (!command_fork(&command, plan->command, plan->divert_output, error))
		return false;

	session->process = command.id;
	session->command_runs = true;
	forwarding_start(&session->forwarding, command.id);

	const int tracing_cause = start_tracing(recording, plan, command.id);
	const bool ok = check_methods(recording, plan, sampling_cause, tracing_cause, error);

	if (ok) {
		command_start(&command);
		follow(session, plan);
	} else {
		command_cancel(&command);
	}
	forwarding_stop();
	return ok;
}

static bool record_process(struct session *session, const struct recording_plan *plan,
			   struct error *error)
{
	struct recording *recording = session->recording;

	session->process = plan->process;
	session->attached = true;
	forwarding_start(&session->forwarding, 0);

	const int sampling_cause = start_sampling(recording, plan);
	const int tracing_cause = start_tracing(recording, plan, plan->process);
	const bool ok = check_methods(recording, plan, sampling_cause, tracing_cause, error);

	if (ok)
		follow(session, plan);
	forwarding_stop();
	return ok;
}

static bool record(struct recording *recording, const struct recording_plan *plan,
		   struct error *error)
{
	struct session session = {.recording = recording, .reserve = xmalloc(RESERVE_BYTES)};

	atexit(release_at_exit);

	const bool ok = (plan->command ? record_command : record_process)(&session, plan, error);

	free(session.reserve);
	return ok;
}

static void mention_partial_coverage(const struct recording *recording)
{
	const struct targets *targets = &recording->targets;
	const char *reason = NULL;

	for (size_t i = 0; i < targets->modules->count; i++) {
		struct coverage *coverage = targets->modules->modules[i]->coverage;

		if (targets->partial_reason)
			coverage_mark_partial(coverage, targets->partial_reason);
		if (coverage && !reason)
			reason = coverage->partial_reason;
	}
	if (reason)
		diag_warn("the profile is not complete: some code ran %s, because %s",
			  recording->sampled ? "with samples alone" : "unseen", reason);
}

bool recording_run(struct recording *recording, const struct recording_plan *plan,
		   struct error *error)
{
	resources_raise();
	targets_init(&recording->targets, &recording->sampler.modules);
	if (!(plan->command ? find_command(recording, plan->command[0], error)
			    : find_process(recording, plan->process, error)) ||
	    !choose_targets(recording, plan, error) || !record(recording, plan, error))
		return false;
	mention_partial_coverage(recording);

	const struct sampler *sampler = &recording->sampler;

	if (sampler->lost > sampler->samples / 10)
		diag_warn("%" PRIu64 " samples were lost and %" PRIu64 " kept; lower --frequency",
			  sampler->lost, sampler->samples);
	return true;
}

void recording_release(struct recording *recording)
{
	tasks_release(&recording->tracer.tasks);
	perf_events_release(&recording->perf);
	targets_release(&recording->targets);
	sampler_release(&recording->sampler);
	free(recording->program);
}
