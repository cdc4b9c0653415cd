#include "record/session.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/alloc.h"
#include "record/pieces.h"
#include "record/resources.h"

enum {
	RESERVE_BYTES = 8 << 20,
	/* Asking /proc is most of what an idle recording costs. */
	TICKS_PER_CHECK = 5,
	TICKS_PER_CGROUP_SEARCH = TICKS_PER_SECOND,
	/* A service manager signals a service and its recorder at once. The end is worth having. */
	SHUTDOWN_MILLISECONDS = 5000,
};

/* For the exit handler, while a recording lasts. A writer of pieces is another process. */
static struct session *current_session;
static pid_t session_owner;

static uint64_t now_in_milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static void end_recording(struct session *session)
{
	if (session->recording_over)
		return;
	session->recording_over = true;
	tracer_leave(&session->recording->tracer);
	perf_events_stop(&session->recording->perf);
}

static bool all_have_ended(const struct recording *recording)
{
	return !recording->tracer.tasks.count && perf_events_have_ended(&recording->perf);
}

static void on_status(struct session *session, pid_t thread, int status)
{
	struct recording *recording = session->recording;
	struct supervision *supervision = recording->supervision;
	struct forwarding *forwarding =
		supervision ? &supervision->forwarding : &session->forwarding;
	const struct task *task = tasks_find(&recording->tracer.tasks, thread);
	const bool is_child = thread == session->forwarding.command;

	if (recording->pieces && pieces_take_status(recording->pieces, thread, status))
		return;
	if (is_child || (task && task->process && task->process->id == forwarding->command))
		forwarding_observe(forwarding, thread, status, task);
	if (task || !is_child || status >> 16)
		tracer_handle(&recording->tracer, thread, status);
	if (supervision && supervision->traces_command)
		supervision->traces_command =
			tasks_find(&recording->tracer.tasks, supervision->command.id);
	if (is_child && !WIFSTOPPED(status)) {
		recording->status = status;
		forwarding->command = 0;
		end_recording(session);
	} else if (session->plan->command && supervision && all_have_ended(recording)) {
		end_recording(session);
	}
}

static bool subjects_have_ended(struct session *session)
{
	const struct recording_plan *plan = session->plan;

	/* Between windows there are no events to ask, so the next window has to tell. */
	if ((plan->follow || plan->cgroup) && session->windows.state == SAMPLING_PAUSED)
		return false;
	if (plan->cgroup && (session->forwarding.ticks % TICKS_PER_CGROUP_SEARCH == 0 ||
			     all_have_ended(session->recording)))
		attachment_update(&session->attachment);
	if (plan->follow || plan->cgroup)
		return all_have_ended(session->recording);
	for (size_t i = 0; i < plan->processes.count; i++)
		if (!procfs_has_ended(plan->processes.ids[i]))
			return false;
	return !plan->command;
}

static bool is_time_to_end(struct session *session, uint64_t now)
{
	const struct supervision *supervision = session->recording->supervision;

	if (session->forwarding.interrupted && (supervision || !session->plan->command))
		session->deadline =
			MIN(session->deadline, now + (supervision ? SHUTDOWN_MILLISECONDS : 0));
	return now >= session->deadline || (supervision && supervision_is_over(supervision)) ||
	       (session->forwarding.ticks % TICKS_PER_CHECK == 0 && subjects_have_ended(session));
}

static void on_clock(struct session *session, enum clock_event event)
{
	struct recording *recording = session->recording;
	const bool quiet = event == CLOCK_TICK && tracer_tick(&recording->tracer);
	const uint64_t now = now_in_milliseconds();

	if (session->recording_over)
		return;
	if (quiet)
		targets_find_callees(&recording->targets);
	perf_events_read(&recording->perf);
	sampling_windows_update(&session->windows, now - session->start, &session->attachment);
	if (event == CLOCK_TICK && is_time_to_end(session, now))
		end_recording(session);
	else if (recording->pieces && now >= session->next_piece &&
		 pieces_start_writing(recording->pieces, recording))
		session->next_piece = now + session->plan->interval;
}

/*
 * As waitpid, but under a supervisor two reports are left uncollected.
 *
 * One is a trap. If we are killed while we deal with it, the thread then gets its SIGTRAP, instead
 * of going on from the middle of an instruction.
 *
 * The other is the end of a detached recorder's last process, whose parent learns of it only when
 * we exit. So the profile is there by then, and a service manager does not kill us first.
 */
static pid_t await_status(const struct session *session, int *status)
{
	const struct tasks *tasks = &session->recording->tracer.tasks;
	siginfo_t info;

	if (!session->recording->supervision)
		return waitpid(-1, status, __WALL | WUNTRACED);
	if (waitid(P_ALL, 0, &info, WEXITED | WSTOPPED | WNOWAIT | __WALL) != 0)
		return -1;

	const struct task *task = tasks_find(tasks, info.si_pid);
	const bool stopped = info.si_code == CLD_TRAPPED || info.si_code == CLD_STOPPED;

	*status = stopped ? W_STOPCODE(SIGTRAP) : 0;
	if (task && task->process &&
	    (stopped ? info.si_status == SIGTRAP : session->plan->detach && tasks->count == 1))
		return info.si_pid;
	return waitpid(info.si_pid, status, __WALL | WUNTRACED | WNOHANG);
}

static void await_end(struct session *session)
{
	const struct recording *recording = session->recording;

	while (session->forwarding.command || !session->recording_over ||
	       recording->tracer.tasks.count) {
		int status;
		const pid_t thread = await_status(session, &status);

		if (thread > 0)
			on_status(session, thread, status);
		else if (thread < 0 && errno == ECHILD)
			pause();

		const enum clock_event event = forwarding_tick(&session->forwarding);

		if (event != CLOCK_SILENT)
			on_clock(session, event);
		if (recording->supervision && recording->supervision->over)
			end_recording(session);
	}
}

/* A failed allocation exits, which would kill the command or leave breakpoints in a server. */
static void release_at_exit(void)
{
	struct session *session = getpid() == session_owner ? current_session : NULL;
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

void session_init(struct session *session, struct recording *recording,
		  const struct recording_plan *plan)
{
	*session = (struct session){recording, plan,
				    .attachment = {.recording = recording, .plan = plan},
				    .reserve = xmalloc(RESERVE_BYTES)};
	session_owner = getpid();
	atexit(release_at_exit);
}

void session_run(struct session *session)
{
	const struct perf_events *perf = &session->recording->perf;
	const uint64_t now = now_in_milliseconds();

	session->deadline = session->plan->duration ? now + session->plan->duration : UINT64_MAX;
	session->next_piece = now + session->plan->interval;
	session->start = now;
	if (session->plan->in_windows && session->recording->sampled)
		session->windows.state = SAMPLING_START_UP;
	forwarding_set_pace(&session->forwarding,
			    MAX(perf->reads_per_second, perf->tracer ? TRACES_PER_SECOND : 0));
	resources_survive_truncation();
	current_session = session;
	await_end(session);
	current_session = NULL;
}

void session_release(struct session *session)
{
	sampling_windows_release(&session->windows);
	attachment_release(&session->attachment);
	free(session->reserve);
}
