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

static bool foresee(struct recording *recording, const char *name, struct error *error)
{
	if (strchr(name, '/'))
		return targets_require(&recording->targets, name, error);

	char *guess = guess_file(recording, name), *real = guess ? realpath(guess, NULL) : NULL;
	bool ok = true;

	if (real && equal(real, recording->program) && input_file_starts_with(real, ELFMAG))
		ok = targets_require(&recording->targets, real, error);
	else if (real && input_file_starts_with(real, ELFMAG))
		targets_foresee(&recording->targets, real);
	free(real);
	free(guess);
	return ok;
}

static bool choose_targets(struct recording *recording, const struct recording_plan *plan,
			   struct error *error)
{
	struct targets *targets = &recording->targets;

	targets->names = plan->binaries;
	targets->name_count = plan->binary_count;
	for (size_t i = 0; i < plan->binary_count && plan->command; i++)
		if (!foresee(recording, plan->binaries[i], error))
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

/* Says what is missing, given why each half could not be started. */
static bool check_halves(const struct recording *recording, const struct recording_plan *plan,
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

struct watch {
	struct recording *recording;
	struct forwarding forwarding;
	pid_t process;
	uint64_t deadline; /* or 0 */
	bool attached, command_runs, recording_over;
	void *reserve; /* NULL once it has been given up */
};

/* For the exit handler, while a recording lasts. */
static struct watch *current_watch;

static void end_recording(struct watch *watch)
{
	if (watch->recording_over)
		return;
	watch->recording_over = true;
	tracer_leave(&watch->recording->tracer);
	samples_stop(&watch->recording->samples);
}

static void on_status(struct watch *watch, pid_t thread, int status)
{
	struct tracer *tracer = &watch->recording->tracer;
	const struct task *task = tasks_find(&tracer->tasks, thread);
	const bool is_command = watch->command_runs && thread == watch->process;

	if (is_command || (task && task->process && task->process->id == watch->forwarding.command))
		forwarding_observe(&watch->forwarding, thread, status, task);
	if (task || !is_command || status >> 16)
		tracer_handle(tracer, thread, status);
	if (is_command && !WIFSTOPPED(status)) {
		watch->recording->status = status;
		watch->command_runs = false;
		watch->forwarding.command = 0;
		end_recording(watch);
	}
}

static void on_tick(struct watch *watch)
{
	const bool quiet = tracer_tick(&watch->recording->tracer);

	if (!watch->reserve)
		return;
	if (quiet)
		targets_work_ahead(&watch->recording->targets);
	samples_read(&watch->recording->samples);
	if ((watch->deadline && now_in_milliseconds() >= watch->deadline) ||
	    (watch->attached &&
	     (watch->forwarding.interrupted || procfs_has_ended(watch->process))))
		end_recording(watch);
}

static void await_end(struct watch *watch)
{
	const struct tasks *tasks = &watch->recording->tracer.tasks;

	while (watch->command_runs || !watch->recording_over || tasks->count) {
		int status;
		const pid_t thread = waitpid(-1, &status, __WALL | WUNTRACED);

		if (thread > 0)
			on_status(watch, thread, status);
		else if (errno == ECHILD)
			pause();
		if (forwarding_tick(&watch->forwarding))
			on_tick(watch);
	}
}

/* A failed allocation exits, which would kill the command or leave breakpoints in a server. */
static void release_at_exit(void)
{
	struct watch *watch = current_watch;
	struct recording *recording = watch ? watch->recording : NULL;

	if (!recording)
		return;
	free(watch->reserve);
	watch->reserve = NULL;
	watch->recording_over = true;
	diag_warn("no profile will be written; the program runs on unrecorded");
	tracer_abandon(&recording->tracer);
	await_end(watch);
	_exit(recording->status ? command_imitate(recording->status) : STATUS_SYSTEM);
}

static void follow(struct watch *watch, const struct recording_plan *plan)
{
	if (plan->milliseconds)
		watch->deadline = now_in_milliseconds() + plan->milliseconds;
	resources_survive_truncation();
	current_watch = watch;
	await_end(watch);
	current_watch = NULL;
}

static int start_sampling(struct recording *recording, const struct recording_plan *plan)
{
	recording->samples.targets = &recording->targets;
	recording->samples.sampler = &recording->sampler;
	recording->sampled =
		plan->samples && samples_start(&recording->samples, plan->process, plan->frequency);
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

static bool record_command(struct watch *watch, const struct recording_plan *plan,
			   struct error *error)
{
	struct recording *recording = watch->recording;
	const int sampling_cause = start_sampling(recording, plan);
	struct command command;

	if (!command_fork(&command, plan->command, plan->divert_output, error))
		return false;

	watch->process = command.id;
	watch->command_runs = true;
	forwarding_start(&watch->forwarding, command.id);

	const int tracing_cause = start_tracing(recording, plan, command.id);
	const bool ok = check_halves(recording, plan, sampling_cause, tracing_cause, error);

	if (ok) {
		command_start(&command);
		follow(watch, plan);
	} else {
		command_cancel(&command);
	}
	forwarding_stop();
	return ok;
}

static bool record_process(struct watch *watch, const struct recording_plan *plan,
			   struct error *error)
{
	struct recording *recording = watch->recording;

	watch->process = plan->process;
	watch->attached = true;
	forwarding_start(&watch->forwarding, 0);

	const int sampling_cause = start_sampling(recording, plan);
	const int tracing_cause = start_tracing(recording, plan, plan->process);
	const bool ok = check_halves(recording, plan, sampling_cause, tracing_cause, error);

	if (ok)
		follow(watch, plan);
	forwarding_stop();
	return ok;
}

static bool record(struct recording *recording, const struct recording_plan *plan,
		   struct error *error)
{
	struct watch watch = {.recording = recording, .reserve = xmalloc(RESERVE_BYTES)};

	atexit(release_at_exit);

	const bool ok = (plan->command ? record_command : record_process)(&watch, plan, error);

	free(watch.reserve);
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
	samples_release(&recording->samples);
	targets_release(&recording->targets);
	sampler_release(&recording->sampler);
	free(recording->program);
}
