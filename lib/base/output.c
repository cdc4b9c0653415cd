#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/hash-index.h"
#include "base/text.h"

enum {
	MOST_LINKS = 40,
	MOST_NAMES_TRIED = 1000
};

static void (*protection)(bool exists);

void output_set_protection(void (*protect)(bool exists))
{
	protection = protect;
}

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

static void release(struct output *output)
{
	if (output->target && protection)
		protection(false);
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

/* mkstemp fixes the mode, and the umask cannot be read without changing it for every thread. */
static int create_temporary(struct output *output, mode_t mode)
{
	for (uint64_t attempt = 0; attempt < MOST_NAMES_TRIED; attempt++) {
		char name[sizeof ".profiledb-12345678"];

		snprintf(name, sizeof name, ".profiledb-%08" PRIx32,
			 hash_pair((uintptr_t)output, attempt << 32 | (uint32_t)getpid()));

		char *path = beside(output->target, name);
		const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);

		if (fd >= 0) {
			output->temporary = path;
			return fd;
		}
		free(path);
		if (errno != EEXIST)
			break;
	}
	return -1;
}

/* replaced is NULL for a new file. */
static FILE *open_temporary(struct output *output, const struct stat *replaced)
{
	if (!(output->target = follow_links(output->name)))
		return NULL;
	if (protection)
		protection(true);

	const int fd = create_temporary(output, replaced ? 0600 : 0666);

	if (fd < 0)
		return NULL;
	/* Some file systems have no modes, which is no reason to fail. */
	if (replaced)
		fchmod(fd, replaced->st_mode & 0777);

	FILE *stream = fdopen(fd, "w");

	if (!stream) {
		close(fd);
		out_of_memory();
	}
	return stream;
}

bool output_is_standard(const char *path)
{
	return !path || equal(path, "-") || equal(path, "/dev/stdout");
}

bool output_open_file(struct output *output, const char *path, struct error *error)
{
	struct stat status;

	*output = (struct output){.name = path};
	if (stat(path, &status) != 0)
		output->stream = open_temporary(output, NULL);
	else if (S_ISREG(status.st_mode) && !after_prefix(path, "/dev/fd/") &&
		 !equal(path, "/dev/stdout") && !equal(path, "/dev/stderr"))
		output->stream = open_temporary(output, &status);
	else
		output->stream = fopen(path, "ae");
	return output->stream || fail_write(output, error);
}

bool output_open(struct output *output, const char *path, struct error *error)
{
	if (!output_is_standard(path))
		return output_open_file(output, path, error);
	*output = (struct output){.stream = stdout, .name = "standard output", .standard = true};
	return true;
}

bool output_commit(struct output *output, struct error *error)
{
	FILE *stream = output->stream;

	if (fflush(stream) != 0 || ferror(stream))
		return fail_write(output, error);
	output->stream = NULL;
	if (!output->standard && fclose(stream) != 0)
		return fail_write(output, error);
	if (output->temporary && rename(output->temporary, output->target) != 0)
		return fail_write(output, error);
	release(output);
	return true;
}

void output_abandon(struct output *output)
{
	if (output->stream && !output->standard)
		fclose(output->stream);
	if (output->temporary)
		unlink(output->temporary);
	release(output);
}
