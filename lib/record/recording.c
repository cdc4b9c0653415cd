#include "record/recording.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/input.h"
#include "base/paths.h"
#include "base/text.h"
#include "record/cgroup.h"
#include "record/session.h"
#include "record/syscalls.h"
#include "record/tracees.h"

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

static bool check_cgroup(const char *directory, struct error *error)
{
	struct pid_list members = {0};

	if (!directory_has(directory, "cgroup.procs"))
		return fail(error, "%s: not the directory of a cgroup", directory);
	cgroup_add_processes(&members, directory);
	free(members.ids);
	return members.count || fail(error, "%s: the cgroup has no processes", directory);
}

static bool find_processes(struct recording *recording, const struct recording_plan *plan,
			   struct error *error)
{
	bool several = plan->cgroup;

	for (size_t i = 0; i < plan->processes.count; i++) {
		const pid_t process = plan->processes.ids[i];

		if (procfs_process(process) != process)
			return fail(error, "there is no process %d", process);

		char *program = procfs_program(process);

		if (!program)
			return fail_errno(error, "cannot examine process %d", process);
		several |= i && !equal(program, recording->program);
		free(recording->program);
		recording->program = program;
	}
	if (several) {
		free(recording->program);
		recording->program = NULL;
	}
	return !plan->cgroup || check_cgroup(plan->cgroup, error);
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

/* A script has no code, and a command that has to be followed may be a mere launcher. */
static bool has_default_target(const struct recording *recording, const struct recording_plan *plan)
{
	if (!plan->command)
		return recording->program;
	return !plan->follow && input_file_starts_with(recording->program, ELFMAG);
}

static bool choose_targets(struct recording *recording, const struct recording_plan *plan,
			   struct error *error)
{
	struct targets *targets = &recording->targets;

	targets->unresolved = plan->unresolved;
	targets->own_symbols = plan->own_symbols;
	targets->blocks = plan->blocks;
	targets->counts = plan->counts;
	targets->names = plan->binaries;
	targets->name_count = plan->binary_count;
	for (size_t i = 0; i < plan->binary_count && plan->command; i++)
		if (!precheck_binary(recording, plan->binaries[i], error))
			return false;
	if (!plan->binary_count && plan->every_module) {
		targets->scope = SCOPE_ALL;
	} else if (!plan->binary_count && !has_default_target(recording, plan)) {
		targets->scope = SCOPE_PROGRAMS;
	} else if (!plan->binary_count) {
		recording->default_name = recording->program;
		targets->names = &recording->default_name;
		targets->name_count = 1;
		if (plan->command && !targets_require(targets, recording->program, error))
			return fail(error, "%s; --binary names another program to profile",
				    error->message);
	}
	return plan->command || !recording->program ||
	       targets_require_mapped(targets, plan->processes.ids[0], error);
}

static const char *sampling_obstacle(int cause)
{
	return cause == EACCES || cause == EPERM
		       ? "forbidden; sysctl kernel.perf_event_paranoid=2 may allow them"
		       : strerror(cause);
}

/* Says what the profile will lack. */
static bool check_methods(const struct recording *recording, const struct recording_plan *plan,
			  struct error *error)
{
	const int sampling_cause = recording->sampling_cause;
	const int tracing_cause = recording->tracing_cause;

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

/* Sampling has to start before the fork, and tracing after it. */
static bool record_child(struct session *session, struct error *error)
{
	struct recording *recording = session->recording;
	const struct recording_plan *plan = session->plan;
	struct command command = {.arguments = plan->command, .divert_output = plan->divert_output};

	recording->sampled = plan->samples && perf_events_sample_children(&recording->perf);
	recording->sampling_cause = errno;
	if (!command_fork(&command, error))
		return false;
	forwarding_start(&session->forwarding, command.id);
	recording->traced = plan->breakpoints &&
			    tracees_seize_command(&recording->tracer.tasks, command.id, true);
	recording->tracing_cause = errno;
	if (!check_methods(recording, plan, error)) {
		command_cancel(&command);
		return false;
	}
	command_start(&command);
	session_run(session);
	return true;
}

static bool record_supervised_command(struct session *session, struct error *error)
{
	struct recording *recording = session->recording;
	const struct recording_plan *plan = session->plan;
	struct supervision *supervision = recording->supervision;
	struct command *command = &supervision->command;

	forwarding_start(&session->forwarding, 0);
	command_admit_tracer(command, supervision->supervisor);
	recording->sampled =
		plan->samples && perf_events_sample_from_exec(&recording->perf, command->id);
	recording->sampling_cause = errno;
	recording->traced = plan->breakpoints &&
			    tracees_seize_command(&recording->tracer.tasks, command->id, false);
	recording->tracing_cause = errno;
	if (!check_methods(recording, plan, error))
		return false;
	supervision->traces_command = recording->traced;
	supervision->started = true;
	command_start(command);
	session_run(session);
	return true;
}

static bool record_running(struct session *session, struct error *error)
{
	forwarding_start(&session->forwarding, 0);
	attachment_start(&session->attachment);
	if (!check_methods(session->recording, session->plan, error))
		return false;
	session_run(session);
	return true;
}

static bool record(struct recording *recording, const struct recording_plan *plan,
		   struct error *error)
{
	struct session session;

	session_init(&session, recording, plan);
	perf_events_init(&recording->perf, &recording->targets, &recording->sampler,
			 plan->frequency);
	recording->tracer.targets = &recording->targets;
	if (plan->counts && plan->breakpoints)
		recording->perf.tracer = &recording->tracer;
	if (recording->supervision) {
		recording->tracer.tasks.processes = &recording->supervision->traced;
		/* Many a systemd unit has SystemCallFilter=~@resources. */
		recording->tracer.pinning.forbidden = procfs_seccomp_filters(getpid());
	}

	const bool ok = !plan->command		 ? record_running(&session, error)
			: recording->supervision ? record_supervised_command(&session, error)
						 : record_child(&session, error);

	forwarding_stop();
	session_release(&session);
	return ok;
}

const char *recording_mark_partial(const struct recording *recording)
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
	return reason;
}

bool recording_run(struct recording *recording, const struct recording_plan *plan,
		   struct error *error)
{
	targets_init(&recording->targets, &recording->sampler.modules);
	if (!(plan->command ? find_command(recording, plan->command[0], error)
			    : find_processes(recording, plan, error)) ||
	    !choose_targets(recording, plan, error) || !record(recording, plan, error))
		return false;

	const char *reason = recording_mark_partial(recording);
	const struct sampler *sampler = &recording->sampler;

	if (reason)
		diag_warn("the profile is not complete: some code ran %s, because %s",
			  recording->sampled ? "with samples alone" : "unseen", reason);
	if (sampler->lost > sampler->samples / 100)
		diag_warn("%" PRIu64 " samples were lost and %" PRIu64 " kept; lower --frequency",
			  sampler->lost, sampler->samples);
	return true;
}

void recording_release(struct recording *recording)
{
	tasks_release(&recording->tracer.tasks);
	branch_sampling_release(&recording->tracer.branches);
	perf_events_release(&recording->perf);
	targets_release(&recording->targets);
	sampler_release(&recording->sampler);
	free(recording->program);
}
