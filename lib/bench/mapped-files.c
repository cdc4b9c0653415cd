/*
 * The tracer is a process of its own, so that when it ends the kernel lets go of any daemon that
 * the command has left. It writes a line for each path, and last the command's status.
 */
#include "bench/mapped-files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/input.h"
#include "base/names.h"
#include "base/number.h"
#include "base/subprocess.h"
#include "record/procfs.h"

enum {
	TRACE_OPTIONS =
		PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXIT,
	EVENT_SHIFT = 16, /* of a ptrace event in a status */
};

/* The command waits for the end of the pipe, so that it is traced from its start. */
static pid_t start_traced(const struct invocation *invocation)
{
	int gate[2];
	const pid_t child = pipe2(gate, O_CLOEXEC) == 0 ? fork() : -1;
	char byte;

	if (child == 0) {
		close(gate[1]);
		if (read(gate[0], &byte, 1) == 0)
			invocation_exec(invocation);
		_exit(1);
	}
	if (child < 0)
		return -1;
	if (ptrace(PTRACE_SEIZE, child, NULL, (long)TRACE_OPTIONS) != 0) {
		kill(child, SIGKILL);
		return -1;
	}
	close(gate[1]);
	return child;
}

static void write_new_paths(pid_t thread, struct names *written, int output)
{
	struct code_ranges code;

	procfs_code(thread, &code);
	for (size_t i = 0; i < code.count; i++) {
		const char *path = code.ranges[i].path;
		const size_t known = written->count;

		if (*path == '/' && !code.ranges[i].deleted &&
		    names_intern(written, path, strlen(path)) == known)
			dprintf(output, "%s\n", path);
	}
	code_ranges_release(&code);
}

static _Noreturn void trace(const struct invocation *invocation, int output)
{
	const pid_t command = start_traced(invocation);
	struct names written = {0};
	int status;

	for (pid_t thread; command > 0 && (thread = waitpid(-1, &status, __WALL)) > 0;) {
		const int event = status >> EVENT_SHIFT;

		if (WIFSTOPPED(status)) {
			if (event == PTRACE_EVENT_EXIT)
				write_new_paths(thread, &written, output);
			ptrace(PTRACE_CONT, thread, NULL, (long)(event ? 0 : WSTOPSIG(status)));
		} else if (thread == command) {
			dprintf(output, "%d\n", status);
			_exit(0);
		}
	}
	_exit(1);
}

bool find_mapped_files(const struct invocation *invocation, struct string_list *files,
		       struct error *error)
{
	int ends[2];
	const pid_t tracer = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
	uint64_t status = 0;

	if (tracer == 0)
		trace(invocation, ends[1]);
	if (tracer < 0)
		return fail_system(error, "cannot run '%s': %s", invocation->name, strerror(errno));
	close(ends[1]);

	struct input *input = input_from_descriptor("the list of mapped files", ends[0], error);

	if (!input)
		return false;
	input_keep_blanks(input);
	for (struct line line; input_line(input, &line);)
		if (!scan_decimal(&(const char *){line.text}, &status))
			string_list_add(files, line.text);
	input_close(input);
	string_list_sort(files);
	if (!subprocess_wait(tracer))
		return fail_system(error,
				   "cannot trace '%s' to find its files; name them with --evict",
				   invocation->name);
	return invocation_check(invocation, (int)status, error);
}
