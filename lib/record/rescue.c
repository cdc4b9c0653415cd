#include "record/rescue.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/alloc.h"
#include "record/arch.h"
#include "record/image.h"
#include "record/procfs.h"

enum {
	/* A thread that has just run a trap needs a processor before it can stop for it. */
	SETTLING_MILLISECONDS = 200
};

/* From its entry in the pagemap file: it is in memory or in swap, and is not the file's page. */
static bool is_private_copy(int pagemap, uint64_t page)
{
	uint64_t entry = 0;

	return pread(pagemap, &entry, sizeof entry, (off_t)(page * sizeof entry)) > 0 &&
	       entry >> 62 && !(entry >> 61 & 1);
}

static void restore_range(struct memory memory, int pagemap, const struct code_range *range)
{
	const size_t size = (size_t)getpagesize(), step = cpu.trap.size;
	char *path = procfs_mapped_file(memory.thread, range);
	const int file = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	unsigned char *now = xmalloc(2 * size), *original = now + size;

	for (uint64_t page = range->start; file >= 0 && page < range->end; page += size) {
		if (!is_private_copy(pagemap, page / size))
			continue;

		const ssize_t length =
			pread(file, original, size, (off_t)(page - range->start + range->offset));
		bool changed = false;

		if (length <= 0 || memory_read(memory, page, now, size) != size)
			continue;
		for (size_t at = 0; at + step <= (size_t)length; at += step) {
			if (memcmp(now + at, cpu.trap.bytes, step) == 0 &&
			    memcmp(original + at, cpu.trap.bytes, step) != 0) {
				memcpy(now + at, original + at, step);
				changed = true;
			}
		}
		if (changed)
			memory_write(memory, page, now, size);
	}
	if (file >= 0)
		close(file);
	free(now);
	free(path);
}

static void restore_code(pid_t process)
{
	const struct memory memory = {memory_open(process), process};
	const int pagemap = procfs_open(process, "pagemap", O_RDONLY);
	struct code_ranges code;

	procfs_code(process, &code);
	for (size_t i = 0; i < code.count; i++)
		if (!code.ranges[i].shared)
			restore_range(memory, pagemap, &code.ranges[i]);
	code_ranges_release(&code);
	close(pagemap);
	close(memory.file);
}

/* A thread that is traced again waits at a breakpoint, instead of dying of it. */
static void seize_threads(pid_t process)
{
	const long options = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK;
	size_t count;
	pid_t *threads = procfs_threads(process, &count);

	for (size_t i = 0; i < count; i++)
		ptrace(PTRACE_SEIZE, threads[i], 0, options);
	free(threads);
}

/* Whether the thread has stopped for a breakpoint that is now gone. If so, it is put back there. */
static bool undo_trap(pid_t thread)
{
	struct position position;
	siginfo_t info;

	if (ptrace(PTRACE_GETSIGINFO, thread, 0, &info) != 0 || info.si_code != cpu.trap_code ||
	    !position_read(&position, thread))
		return false;

	const uint64_t address = position.pc - cpu.trap_advance;

	if (trap_is_at((struct memory){-1, thread}, address))
		return false;
	registers_rewind(thread, address);
	return true;
}

static void let_stopped_threads_go(void)
{
	siginfo_t info = {0};

	/* Exits are left for the supervisor, which may be the parent. */
	while (waitid(P_ALL, 0, &info, WSTOPPED | WNOHANG | __WALL | __WNOTHREAD) == 0 &&
	       info.si_pid) {
		const int signal = info.si_status >> 8 ? 0 : info.si_status;

		ptrace(PTRACE_DETACH, info.si_pid, 0,
		       signal == SIGTRAP && undo_trap(info.si_pid) ? 0L : (long)signal);
		info.si_pid = 0;
	}
}

static void *rescue(void *argument)
{
	const struct pid_set *traced = argument;
	struct pid_list processes = {0}, children = {0};

	for (pid_t id = 0; (id = pid_set_next(traced, id));) {
		seize_threads(id);
		pid_list_add(&processes, id);
	}
	for (size_t i = 0; i < processes.count; i++) {
		restore_code(processes.ids[i]);
		children.count = 0;
		procfs_add_children(&children, processes.ids[i]);
		for (size_t j = 0; j < children.count; j++) {
			const pid_t child = children.ids[j];

			if (pid_set_next(traced, child - 1) != child && procfs_forked_from(child)) {
				seize_threads(child);
				pid_list_add(&processes, child);
			}
		}
	}
	for (int i = 0; i < SETTLING_MILLISECONDS; i++) {
		let_stopped_threads_go();
		nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
	}
	free(children.ids);
	free(processes.ids);
	return NULL;
}

/* A thread does the tracing, because its end lets go of all the rest without stopping them. */
void rescue_processes(const struct pid_set *traced)
{
	pthread_t thread;

	if (pid_set_next(traced, 0) && pthread_create(&thread, NULL, rescue, (void *)traced) == 0)
		pthread_join(thread, NULL);
}
