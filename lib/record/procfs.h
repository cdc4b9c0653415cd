/* What /proc says of a process or thread. One that has gone has nothing to say. */
#ifndef RECORD_PROCFS_H
#define RECORD_PROCFS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct code_range {
	uint64_t start, end, offset, inode;
	char *path; /* empty for anonymous memory */
	bool readable, writable, shared, deleted;
};

struct code_ranges {
	struct code_range *ranges;
	size_t count, capacity;
};

/* Starts zeroed. Release with free(ids). */
struct pid_list {
	pid_t *ids;
	size_t count, capacity;
};

void pid_list_add(struct pid_list *list, pid_t id);
/* Adds the ids in one of the kernel's files, if it can be read. */
void pid_list_read(struct pid_list *list, const char *path);
void procfs_add_children(struct pid_list *list, pid_t process);
/* The parent of a process that has made no exec since its fork; otherwise 0. */
pid_t procfs_forked_from(pid_t process);
/* In clock ticks since the boot; 0 if the process has gone. */
uint64_t procfs_start_time(pid_t process);
/* Whether we lack the right to examine the process, as after it has changed its user. */
bool procfs_is_forbidden(pid_t process);

/* Sets path, which the caller frees, and deleted from the kernel's name for a mapping. */
void code_range_set_path(struct code_range *range, const char *path);
/* The executable mappings, by address. On failure errno is set, and none is to release. */
bool procfs_code(pid_t thread, struct code_ranges *code);
/* The same from the text of a maps file, which it overwrites. */
void code_ranges_parse(struct code_ranges *code, char *text);
void code_ranges_release(struct code_ranges *code);
/* A path that leads to the mapped file from here, for the caller to free; or NULL. */
char *procfs_mapped_file(pid_t thread, const struct code_range *range);

/* The thread ids of a process, for the caller to free. */
pid_t *procfs_threads(pid_t process, size_t *count);
int procfs_open(pid_t thread, const char *name, int flags);
/* Whether a set in the status file, such as "SigPnd", holds the signal. */
bool procfs_has_signal(pid_t thread, const char *set, int signal);
/* The number of filters, at most 1 before Linux 5.9. UINT64_MAX in strict mode, or if unknown. */
uint64_t procfs_seccomp_filters(pid_t thread);
/* The process that a thread belongs to, or 0. */
pid_t procfs_process(pid_t thread);
/* The process that traces a thread, or 0. */
pid_t procfs_tracer(pid_t thread);
/* The path of its program, for the caller to free; or NULL, with errno set. */
char *procfs_program(pid_t process);
/* The processor that a thread last ran on. */
size_t procfs_processor(pid_t thread);
/* The letter that ps shows; 'Z' too if the thread has gone, and '?' if /proc cannot be read. */
char procfs_state(pid_t thread);

static inline bool procfs_is_dead(pid_t thread)
{
	const char state = procfs_state(thread);

	return state == 'Z' || state == 'X';
}

static inline bool procfs_is_stopped(pid_t thread)
{
	const char state = procfs_state(thread);

	return state == 'T' || state == 't';
}

/* Whether all its threads have ended; the first one can end before the others. */
bool procfs_has_ended(pid_t process);

#endif
