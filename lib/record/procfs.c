#include "record/procfs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/paths.h"
#include "base/process-stat.h"
#include "base/text.h"

int procfs_open(pid_t thread, const char *name, int flags)
{
	char *path = xasprintf("/proc/%d/%s", thread, name);
	const int fd = open(path, flags | O_CLOEXEC);

	free(path);
	return fd;
}

/* Never NULL; the caller frees. */
static char *read_file(pid_t thread, const char *name)
{
	const int fd = procfs_open(thread, name, O_RDONLY);
	struct buffer text = {0};
	char chunk[BUFSIZ];

	if (fd >= 0) {
		for (ssize_t count;
		     (count = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof chunk))) > 0;)
			buffer_add(&text, chunk, (size_t)count);
		close(fd);
	}
	return buffer_detach(&text);
}

void code_range_set_path(struct code_range *range, const char *path)
{
	static const char deleted[] = " (deleted)";

	range->deleted = ends_with(path, deleted);
	range->path = xstrndup(path, strlen(path) - (range->deleted ? strlen(deleted) : 0));
}

static const char *next_word(const char *text)
{
	return skip_blanks(text + strcspn(text, " "));
}

/* START-END PERMISSIONS OFFSET DEVICE INODE PATH */
static bool parse_code_range(const char *line, struct code_range *range)
{
	const char *permissions = next_word(line), *offset = next_word(permissions);
	const char *inode = next_word(next_word(offset)), *path = next_word(inode);

	if (offset - permissions < 4 || permissions[2] != 'x' || !scan_hex(&line, &range->start) ||
	    *line++ != '-' || !scan_hex(&line, &range->end) || !scan_hex(&offset, &range->offset) ||
	    !scan_decimal(&inode, &range->inode))
		return false;
	range->readable = permissions[0] == 'r';
	range->writable = permissions[1] == 'w';
	range->shared = permissions[3] == 's';
	code_range_set_path(range, path);
	return true;
}

void code_ranges_parse(struct code_ranges *code, char *text)
{
	*code = (struct code_ranges){0};
	for (char *at = text, *line; (line = strsep(&at, "\n"));) {
		struct code_range range;

		if (parse_code_range(line, &range)) {
			GROW(code->ranges, code->capacity, code->count + 1);
			code->ranges[code->count++] = range;
		}
	}
}

bool procfs_code(pid_t thread, struct code_ranges *code)
{
	errno = 0;

	char *text = read_file(thread, "maps");

	code_ranges_parse(code, text);
	free(text);
	return code->count;
}

void code_ranges_release(struct code_ranges *code)
{
	for (size_t i = 0; i < code->count; i++)
		free(code->ranges[i].path);
	free(code->ranges);
	*code = (struct code_ranges){0};
}

char *procfs_mapped_file(pid_t thread, const struct code_range *range)
{
	if (*range->path != '/')
		return NULL;

	/* The process may be in a container, and its program may have been upgraded. */
	char *paths[] = {xstrdup(range->path), xasprintf("/proc/%d/root%s", thread, range->path),
			 xasprintf("/proc/%d/exe", thread)};
	char *found = NULL;
	struct stat status;

	for (size_t i = 0; i < COUNT_OF(paths); i++) {
		if (!found && stat(paths[i], &status) == 0 && status.st_ino == range->inode)
			found = paths[i];
		else
			free(paths[i]);
	}
	/* Overlay file systems can number a file differently in the two places. */
	return found || range->deleted ? found : xstrdup(range->path);
}

pid_t *procfs_threads(pid_t process, size_t *count)
{
	char *path = xasprintf("/proc/%d/task", process);
	DIR *directory = opendir(path);
	pid_t *threads = NULL;
	size_t capacity = 0;

	*count = 0;
	for (const struct dirent *entry; directory && (entry = readdir(directory));) {
		const char *name = entry->d_name;
		uint64_t thread;

		if (scan_decimal(&name, &thread)) {
			GROW(threads, capacity, *count + 1);
			threads[(*count)++] = (pid_t)thread;
		}
	}
	if (directory)
		closedir(directory);
	free(path);
	return threads;
}

/* What follows the key's colon, or "". */
static const char *status_value(const char *status, const char *key)
{
	char *label = xasprintf("\n%s:", key);
	const char *line = strstr(status, label);
	const char *value = line ? skip_blanks(line + strlen(label)) : "";

	free(label);
	return value;
}

static uint64_t status_number(pid_t thread, const char *key,
			      bool (*scan)(const char **cursor, uint64_t *value))
{
	char *status = read_file(thread, "status");
	const char *text = status_value(status, key);
	uint64_t value = 0;

	scan(&text, &value);
	free(status);
	return value;
}

bool procfs_has_signal(pid_t thread, const char *set, int signal)
{
	return status_number(thread, set, scan_hex) >> (signal - 1) & 1;
}

uint64_t procfs_seccomp_filters(pid_t thread)
{
	char *status = read_file(thread, "status");
	const char *mode = status_value(status, "Seccomp");
	const char *count = status_value(status, "Seccomp_filters");
	uint64_t filters = *mode == '0' + SECCOMP_MODE_FILTER;

	scan_decimal(&count, &filters);
	if (!*status || *mode == '0' + SECCOMP_MODE_STRICT)
		filters = UINT64_MAX;
	free(status);
	return filters;
}

pid_t procfs_process(pid_t thread)
{
	return (pid_t)status_number(thread, "Tgid", scan_decimal);
}

pid_t procfs_tracer(pid_t thread)
{
	return (pid_t)status_number(thread, "TracerPid", scan_decimal);
}

char procfs_state(pid_t thread)
{
	char *status = read_file(thread, "status");
	const char state = *status_value(status, "State");

	free(status);
	if (state)
		return state;
	return kill(thread, 0) != 0 && errno == ESRCH ? 'Z' : '?';
}

char *procfs_program(pid_t process)
{
	char *link = xasprintf("/proc/%d/exe", process), path[PATH_MAX] = {0};
	struct code_range range = {0};

	if (readlink(link, path, sizeof path - 1) > 0)
		code_range_set_path(&range, path);
	free(link);
	return range.path;
}

bool procfs_is_forbidden(pid_t process)
{
	const int file = procfs_open(process, "maps", O_RDONLY);

	if (file >= 0)
		close(file);
	return file < 0 && errno == EACCES;
}

bool procfs_has_ended(pid_t process)
{
	return procfs_is_dead(process) && status_number(process, "Threads", scan_decimal) <= 1;
}

size_t procfs_processor(pid_t thread)
{
	return (size_t)process_stat_number(thread, 39);
}

uint64_t procfs_start_time(pid_t process)
{
	return process_stat_number(process, 22);
}

pid_t procfs_forked_from(pid_t process)
{
	const uint64_t forked_without_exec = 0x40; /* PF_FORKNOEXEC */

	return process_stat_number(process, 9) & forked_without_exec
		       ? (pid_t)process_stat_number(process, 4)
		       : 0;
}

void pid_list_add(struct pid_list *list, pid_t id)
{
	GROW(list->ids, list->capacity, list->count + 1);
	list->ids[list->count++] = id;
}

void pid_list_read(struct pid_list *list, const char *path)
{
	struct buffer text = {0};

	if (file_read(path, &text) && text.length) {
		uint64_t id;

		/* A process outside our pid namespace is listed as 0. */
		for (const char *at = text.text; scan_decimal(&at, &id); at += strspn(at, " \n"))
			if (id)
				pid_list_add(list, (pid_t)id);
	}
	buffer_release(&text);
}

void procfs_add_children(struct pid_list *list, pid_t process)
{
	size_t count;
	pid_t *threads = procfs_threads(process, &count);

	for (size_t i = 0; i < count; i++) {
		char *path = xasprintf("/proc/%d/task/%d/children", process, threads[i]);

		pid_list_read(list, path);
		free(path);
	}
	free(threads);
}
