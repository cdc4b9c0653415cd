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
#include "binary/binary.h"
#include "record/resources.h"

static char *find_in(const char *directory, const char *name, int mode)
{
	char *path = xasprintf("%s/%s", *directory ? directory : ".", name);
	struct stat file;

	if (stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, mode) == 0)
		return path;
	free(path);
	return NULL;
}

/* A run path may start at $ORIGIN, which is the directory of the program if one is given. */
static char *find_along(const char *list, const char *program, const char *name, int mode)
{
	char *directories = xstrdup(list), *found = NULL;

	for (char *at = directories, *directory; !found && (directory = strsep(&at, ":"));) {
		const char *rest = program ? after_prefix(directory, "$ORIGIN") : NULL;
		const int length = rest ? (int)(base_name(program) - program) : 0;
		char *expanded =
			xasprintf("%.*s%s", length, rest ? program : "", rest ? rest : directory);

		found = find_in(expanded, name, mode);
		free(expanded);
	}
	free(directories);
	return found;
}

char *command_find(const char *name)
{
	if (strchr(name, '/'))
		return access(name, F_OK) == 0 ? xstrdup(name) : NULL;

	const char *setting = getenv("PATH");

	return find_along(setting ? setting : "/bin:/usr/bin", NULL, name, X_OK);
}

static const char *run_path(const struct binary *binary)
{
	GElf_Shdr header;
	GElf_Dyn entry;
	Elf_Data *data = elf_getdata(binary_section(binary, ".dynamic", &header), NULL);

	for (int i = 0; data && gelf_getdyn(data, i, &entry); i++)
		if (entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH)
			return elf_strptr(binary->elf, header.sh_link, entry.d_un.d_val);
	return NULL;
}

static char *find_own_library(const char *program, const char *name)
{
	struct error error = {0};
	struct binary binary = {0};
	const char *list = binary_open(&binary, program, &error) ? run_path(&binary) : NULL;
	char *found = list ? find_along(list, program, name, R_OK) : NULL;

	binary_release(&binary);
	error_release(&error);
	return found;
}

static char *find_system_library(const char *name)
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

char *command_find_library(const char *program, const char *name)
{
	char *own = find_own_library(program, name);

	return own ? own : find_system_library(name);
}

static _Noreturn void run_child(int start_pipe, char *const *arguments, bool divert)
{
	char go;

	if (TEMP_FAILURE_RETRY(read(start_pipe, &go, 1)) != 1)
		_exit(EXIT_CANNOT_RUN);
	if (divert)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	resources_restore();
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
	if (write(command->start_pipe, "", 1) != 1)
		kill(command->id, SIGKILL);
	close(command->start_pipe);
}

void command_cancel(struct command *command)
{
	close(command->start_pipe);
	TEMP_FAILURE_RETRY(waitpid(command->id, NULL, 0));
}

int command_mirror_status(int status)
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
