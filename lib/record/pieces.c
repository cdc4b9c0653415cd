#include "record/pieces.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"

bool pieces_init(struct pieces *pieces, struct destination *destination, struct error *error)
{
	uint64_t random;

	if (getentropy(&random, sizeof random) != 0)
		return fail_system(error, "cannot get random bytes: %s", strerror(errno));
	*pieces = (struct pieces){.destination = destination};
	snprintf(pieces->recording_id, sizeof pieces->recording_id, "%016" PRIx64, random);
	destination->recording_id = pieces->recording_id;
	return true;
}

static bool has_news(const struct module *module)
{
	return module->counted &&
	       (module->samples || module->counts.calls.count ||
		(module->coverage->changed && (module->coverage->entered || module->sightings)));
}

/* The kernel is to kill a writer, which costs one piece, before it kills anything else. */
static void volunteer_for_oom_killer(void)
{
	const int file = procfs_open(getpid(), "oom_score_adj", O_WRONLY);

	if (file >= 0) {
		dprintf(file, "1000");
		close(file);
	}
}

static _Noreturn void write_pieces(const struct pieces *pieces, struct recording *recording)
{
	const struct module_cache *modules = recording->targets.modules;
	bool ok = true;

	forwarding_stop();
	volunteer_for_oom_killer();
	recording->tracer.tasks.processes = NULL;
	tasks_release(&recording->tracer.tasks);
	recording_mark_partial(recording);
	for (size_t i = 0; i < modules->count; i++) {
		struct module *module = modules->modules[i];
		struct error error = {0};

		if (!has_news(module))
			continue;
		module->coverage->pieces++;
		if (!save_profile(module, pieces->destination, base_name(module->path), &error)) {
			diag_warn("%s", error.message);
			ok = false;
		}
		error_release(&error);
	}
	_exit(ok ? STATUS_OK : STATUS_SYSTEM);
}

bool pieces_start_writing(struct pieces *pieces, struct recording *recording)
{
	const struct module_cache *modules = recording->targets.modules;
	bool any = false;

	for (size_t i = 0; i < modules->count; i++)
		any |= has_news(modules->modules[i]);
	if (pieces->writer || !any)
		return !pieces->writer;

	/* A writer that shared the processor of a pinned thread would keep it waiting. */
	pinning_reset(&recording->tracer.pinning);

	const pid_t writer = fork();

	if (writer == 0)
		write_pieces(pieces, recording);
	/* The next piece will hold what this one would have. */
	if (writer < 0)
		return true;
	pieces->writer = writer;
	for (size_t i = 0; i < modules->count; i++) {
		struct module *module = modules->modules[i];

		if (!has_news(module))
			continue;
		module->coverage->pieces++;
		module->coverage->changed = false;
		map_reset(&module->coverage->first_calls);
		module_restart_counts(module);
	}
	return true;
}

bool pieces_take_status(struct pieces *pieces, pid_t child, int status)
{
	if (child != pieces->writer)
		return false;
	if (WIFSIGNALED(status))
		diag_warn("a piece is lost: its writer died (%s)", strsignal(WTERMSIG(status)));
	if (!WIFSTOPPED(status)) {
		pieces->failed |= status != 0;
		pieces->writer = 0;
	}
	return true;
}

void pieces_finish(struct pieces *pieces, const struct recording *recording)
{
	const struct module_cache *modules = recording->targets.modules;
	int status;

	if (pieces->writer && TEMP_FAILURE_RETRY(waitpid(pieces->writer, &status, 0)) > 0)
		pieces_take_status(pieces, pieces->writer, status);
	for (size_t i = 0; i < modules->count; i++)
		if (modules->modules[i]->counted)
			modules->modules[i]->coverage->pieces++;
}
