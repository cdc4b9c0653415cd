#include "record/attachment.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "record/cgroup.h"
#include "record/tracees.h"

struct search {
	struct pid_list found;
	struct map met;
	/* A process that lacks its samples, and one that lacks its breakpoints; or 0. */
	pid_t unsampled, untraced;
};

static void attach(struct attachment *attachment, struct search *search, pid_t process)
{
	struct recording *recording = attachment->recording;
	const pid_t parent = procfs_forked_from(process);
	const bool sampled =
		attachment->plan->samples && perf_events_attach(&recording->perf, process, parent);

	if (attachment->plan->samples && !sampled && errno != ESRCH) {
		recording->sampling_cause = errno;
		search->unsampled = process;
	}
	recording->sampled |= sampled;
	/* A child that was forked since its parent was seized is traced already. */
	if (attachment->plan->command || !attachment->plan->breakpoints ||
	    procfs_tracer(process) == getpid())
		return;
	if (tracees_attach(&recording->tracer.tasks, process, parent)) {
		recording->traced = true;
		return;
	}
	recording->tracing_cause = errno;
	if (!procfs_is_dead(process))
		search->untraced = process;
}

static bool is_ours(const struct recording *recording, pid_t process)
{
	return process == getpid() || procfs_forked_from(process) == getpid() ||
	       (recording->supervision && process == recording->supervision->supervisor);
}

/* A method that works for no process at all has a message of its own. */
static void mention_omission(struct attachment *attachment, const struct search *search)
{
	const struct recording *recording = attachment->recording;
	const bool unsampled = search->unsampled && recording->sampled;

	if (attachment->warned || !(unsampled || (search->untraced && recording->traced)))
		return;
	attachment->warned = true;
	diag_warn("process %d, and perhaps others, cannot be %s: %s",
		  unsampled ? search->unsampled : search->untraced,
		  unsampled ? "sampled" : "traced",
		  strerror(unsampled ? recording->sampling_cause : recording->tracing_cause));
}

/* Children are listed after their parent is attached, so each is either listed or followed. */
static void attach_found(struct attachment *attachment, struct search *search)
{
	for (size_t i = 0; i < search->found.count; i++) {
		const pid_t process = search->found.ids[i];

		if ((*map_at(&search->met, (uint64_t)process, 0))++ ||
		    map_find(&attachment->met, (uint64_t)process, 0) ||
		    is_ours(attachment->recording, process))
			continue;
		attach(attachment, search, process);
		procfs_add_children(&search->found, process);
	}
	mention_omission(attachment, search);
	map_release(&attachment->met);
	attachment->met = search->met;
	free(search->found.ids);
}

void attachment_renew(struct attachment *attachment, struct pid_list processes)
{
	struct search search = {.found = processes};

	map_reset(&attachment->met);
	if (attachment->plan->cgroup)
		cgroup_add_processes(&search.found, attachment->plan->cgroup);
	attach_found(attachment, &search);
}

void attachment_start(struct attachment *attachment)
{
	const struct pid_list *named = &attachment->plan->processes;
	struct pid_list processes = {0};

	attachment->recording->sampling_cause = attachment->recording->tracing_cause = ESRCH;
	for (size_t i = 0; i < named->count; i++)
		pid_list_add(&processes, named->ids[i]);
	attachment_renew(attachment, processes);
}

void attachment_update(struct attachment *attachment)
{
	struct search search = {0};

	cgroup_add_processes(&search.found, attachment->plan->cgroup);
	attach_found(attachment, &search);
}

void attachment_release(struct attachment *attachment)
{
	map_release(&attachment->met);
}
