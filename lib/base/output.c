#include "base/output.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"

enum {
	MOST_LINKS = 40
};

static char *beside(const char *path, const char *name)
{
	return xasprintf("%.*s%s", (int)(base_name(path) - path), path, name);
}

/* realpath would refuse a link whose target is yet to be made. */
static char *follow_links(const char *start)
{
	char *path = xstrdup(start), link[PATH_MAX];

	for (int i = 0; i < MOST_LINKS; i++) {
		const ssize_t length = readlink(path, link, sizeof link - 1);

		if (length < 0)
			return path;
		link[length] = '\0';

		char *next = *link == '/' ? xstrdup(link) : beside(path, link);

		free(path);
		path = next;
	}
	free(path);
	errno = ELOOP;
	return NULL;
}

static void hold_signals(struct output *output)
{
	sigset_t held;

	sigemptyset(&held);
	sigaddset(&held, SIGHUP);
	sigaddset(&held, SIGINT);
	sigaddset(&held, SIGTERM);
	sigprocmask(SIG_BLOCK, &held, &output->old_mask);
	sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, &output->old_size_action);
}

static void release(struct output *output)
{
	if (output->temporary) {
		sigaction(SIGXFSZ, &output->old_size_action, NULL);
		sigprocmask(SIG_SETMASK, &output->old_mask, NULL);
	}
	free(output->temporary);
	free(output->target);
	*output = (struct output){0};
}

static bool fail_write(struct output *output, struct error *error)
{
	if (errno == EPIPE)
		error_set(error, STATUS_SYSTEM, "%s", "");
	else
		error_set(error, STATUS_SYSTEM, "%s: cannot write: %s", output->name,
			  strerror(errno));
	output_abandon(output);
	return false;
}

static mode_t new_file_mode(void)
{
	const mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

static FILE *open_temporary(struct output *output, mode_t mode)
{
	if (!(output->target = follow_links(output->name)))
		return NULL;
	hold_signals(output);
	output->temporary = beside(output->target, ".profiledb-XXXXXX");

	const int fd = mkstemp(output->temporary);

	if (fd < 0) {
		*output->temporary = '\0';
		return NULL;
	}
	/* Some file systems have no modes, which is no reason to fail. */
	fchmod(fd, mode);

	FILE *stream = fdopen(fd, "w");

	if (!stream)
		out_of_memory();
	return stream;
}

bool output_is_standard(const char *path)
{
	return !path || equal(path, "-") || equal(path, "/dev/stdout");
}

bool output_open(struct output *output, const char *path, struct error *error)
{
	struct stat status;

	*output = (struct output){.name = path};
	if (output_is_standard(path))
		*output = (struct output){.stream = stdout, .name = "standard output"};
	else if (stat(path, &status) != 0)
		output->stream = open_temporary(output, new_file_mode());
	else if (S_ISREG(status.st_mode) && !after_prefix(path, "/dev/fd/") &&
		 !equal(path, "/dev/stderr"))
		output->stream = open_temporary(output, status.st_mode & 0777);
	else
		output->stream = fopen(path, "ae");
	return output->stream || fail_write(output, error);
}

bool output_commit(struct output *output, struct error *error)
{
	FILE *stream = output->stream;

	if (fflush(stream) != 0 || ferror(stream))
		return fail_write(output, error);
	output->stream = NULL;
	if (stream != stdout && fclose(stream) != 0)
		return fail_write(output, error);
	if (output->temporary && rename(output->temporary, output->target) != 0)
		return fail_write(output, error);
	release(output);
	return true;
}

void output_abandon(struct output *output)
{
	if (output->stream && output->stream != stdout)
		fclose(output->stream);
	if (output->temporary && *output->temporary)
		unlink(output->temporary);
	release(output);
}
