#include "base/subprocess.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"

static bool spawn(const char *const *command, int output, pid_t *child)
{
	posix_spawn_file_actions_t actions;

	if (posix_spawn_file_actions_init(&actions) ||
	    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) ||
	    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) ||
	    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0))
		out_of_memory();

	const int result =
		posix_spawnp(child, command[0], &actions, NULL, (char *const *)command, environ);

	posix_spawn_file_actions_destroy(&actions);
	return result == 0;
}

bool subprocess_capture(const char *const *command, struct buffer *output)
{
	char chunk[BUFSIZ];
	int ends[2], status;
	pid_t child;

	buffer_reset(output);
	if (pipe2(ends, O_CLOEXEC) != 0)
		return false;

	const bool started = spawn(command, ends[1], &child);

	close(ends[1]);
	for (ssize_t count; (count = TEMP_FAILURE_RETRY(read(ends[0], chunk, sizeof chunk))) > 0;)
		buffer_add(output, chunk, (size_t)count);
	close(ends[0]);
	return started && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && status == 0;
}
