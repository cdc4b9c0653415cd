#include "base/subprocess.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"

int subprocess_start(const char *const *command, int input, pid_t *child)
{
	posix_spawn_file_actions_t actions;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) != 0)
		return -1;
	if (posix_spawn_file_actions_init(&actions) ||
	    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) ||
	    (input >= 0 ? posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO)
			: posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null",
							   O_RDONLY, 0) ||
				  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO,
								   "/dev/null", O_WRONLY, 0)))
		out_of_memory();

	const int result =
		posix_spawnp(child, command[0], &actions, NULL, (char *const *)command, environ);

	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	if (result == 0)
		return ends[0];
	close(ends[0]);
	errno = result;
	return -1;
}

bool subprocess_wait(pid_t child)
{
	int status;

	return TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && status == 0;
}

bool subprocess_capture(const char *const *command, struct buffer *output)
{
	char chunk[BUFSIZ];
	pid_t child;
	const int fd = subprocess_start(command, -1, &child);

	buffer_reset(output);
	if (fd < 0)
		return false;
	for (ssize_t count; (count = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof chunk))) > 0;)
		buffer_add(output, chunk, (size_t)count);
	close(fd);
	return subprocess_wait(child);
}
