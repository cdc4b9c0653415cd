#include "record/command.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"

static char *find_in(const char *directory, const char *name, int mode)
{
	char *path = xasprintf("%s/%s", *directory ? directory : ".", name);
	struct stat file;

	if (stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, mode) == 0)
		return path;
	free(path);
	return NULL;
}

char *command_find(const char *name)
{
	if (strchr(name, '/'))
		return access(name, F_OK) == 0 ? xstrdup(name) : NULL;

	const char *setting = getenv("PATH");
	char *directories = xstrdup(setting ? setting : "/bin:/usr/bin"), *found = NULL;

	for (char *at = directories, *directory; !found && (directory = strsep(&at, ":"));)
		found = find_in(directory, name, X_OK);
	free(directories);
	return found;
}

char *command_find_library(const char *name)
{
	void *self = dlopen(NULL, RTLD_LAZY);
	char *found = NULL;
	Dl_serinfo size;

	if (self && dlinfo(self, RTLD_DI_SERINFOSIZE, &size) == 0) {
		Dl_serinfo *search = xmalloc(sizeof size + size.dls_size);
		const Dl_serpath *paths = search->dls_serpath;

		*search = size;
		if (dlinfo(self, RTLD_DI_SERINFO, search) == 0)
			for (size_t i = 0; !found && i < search->dls_cnt; i++)
				found = find_in(paths[i].dls_name, name, R_OK);
		free(search);
	}
	if (self)
		dlclose(self);
	return found;
}

static _Noreturn void run_child(int gate, char *const *arguments, bool divert)
{
	char go;

	if (TEMP_FAILURE_RETRY(read(gate, &go, 1)) != 1)
		_exit(EXIT_CANNOT_RUN);
	if (divert)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	execvp(arguments[0], arguments);

	const int cause = errno;

	diag_warn("%s: cannot run: %s", arguments[0], strerror(cause));
	_exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

bool command_fork(struct command *command, char *const *arguments, bool divert, struct error *error)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) != 0)
		return fail_system(error, "cannot make a pipe: %s", strerror(errno));
	*command = (struct command){fork(), ends[1]};
	if (command->id == 0) {
		close(ends[1]);
		run_child(ends[0], arguments, divert);
	}
	if (command->id < 0) {
		error_set(error, STATUS_SYSTEM, "cannot start a process: %s", strerror(errno));
		close(ends[1]);
	}
	close(ends[0]);
	return command->id > 0;
}

void command_start(struct command *command)
{
	/* If the child has been killed, waiting for it will tell. */
	if (write(command->gate, "", 1) != 1)
		kill(command->id, SIGKILL);
	close(command->gate);
}

void command_cancel(struct command *command)
{
	close(command->gate);
	TEMP_FAILURE_RETRY(waitpid(command->id, NULL, 0));
}

int command_imitate(int status)
{
	if (!WIFSIGNALED(status))
		return WEXITSTATUS(status);

	sigset_t set;

	/* A core of ours would replace the command's. */
	prctl(PR_SET_DUMPABLE, 0);
	signal(WTERMSIG(status), SIG_DFL);
	sigemptyset(&set);
	sigaddset(&set, WTERMSIG(status));
	sigprocmask(SIG_UNBLOCK, &set, NULL);
	raise(WTERMSIG(status));
	return 128 + WTERMSIG(status);
}
