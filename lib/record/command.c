#include "record/command.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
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

/* Each message names a tracer to admit, and is answered; 0 says to start. False if none did. */
static bool await_start(int channel)
{
	for (pid_t tracer; TEMP_FAILURE_RETRY(read(channel, &tracer, sizeof tracer)) > 0;) {
		if (!tracer)
			return true;
		prctl(PR_SET_PTRACER, (unsigned long)tracer);
		send(channel, "", 1, MSG_NOSIGNAL);
	}
	return false;
}

void command_exec(const struct command *command)
{
	if (command->divert_output)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	resources_restore();
	execvp(command->arguments[0], command->arguments);

	const int cause = errno;

	diag_warn("%s: cannot run: %s", command->arguments[0], strerror(cause));
	_exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

/* As fork does, but the child is an orphan, so that the command never meets it in wait. */
static pid_t fork_orphan(void)
{
	const pid_t child = fork();

	if (child == 0 && fork() != 0)
		_exit(0);
	if (child > 0)
		TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
	return child;
}

bool command_fork(struct command *command, struct error *error)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
		return fail_system(error, "cannot make a socket pair: %s", strerror(errno));

	const pid_t self = getpid(), child = command->keeps_id ? fork_orphan() : fork();

	if (child < 0) {
		error_set(error, STATUS_SYSTEM, "cannot start a process: %s", strerror(errno));
		close(ends[1]);
	} else if (command->keeps_id ? child > 0 : child == 0) {
		close(ends[1]);
		if (!await_start(ends[0]) && !command->runs_regardless)
			_exit(EXIT_CANNOT_RUN);
		command_exec(command);
	}
	close(ends[0]);
	command->id = command->keeps_id ? self : child;
	command->channel = ends[1];
	return child >= 0;
}

void command_admit_tracer(const struct command *command, pid_t tracer)
{
	char answer;

	if (send(command->channel, &tracer, sizeof tracer, MSG_NOSIGNAL) > 0)
		TEMP_FAILURE_RETRY(read(command->channel, &answer, 1));
}

void command_start(struct command *command)
{
	/* If the command has been killed, waiting for it will tell. */
	send(command->channel, &(pid_t){0}, sizeof(pid_t), MSG_NOSIGNAL);
	close(command->channel);
}

void command_cancel(struct command *command)
{
	close(command->channel);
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
