#include "link/linker-process.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/paths.h"
#include "link/response-file.h"

/* A quarter of Linux's lowest limit, which leaves room for the environment and for collect2. */
enum {
	COMMAND_LINE_BYTES = 32 << 10
};

static const char *const scratch_names[SCRATCH_COUNT] = {"order",     "ltext",	"trial",
							 "arguments", "stdout", "stderr"};

/* The signals that we wait for. One that the caller ignores, as nohup does, stays ignored. */
static sigset_t awaited_signals(void)
{
	static const int terminating[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
	struct sigaction action;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	for (size_t i = 0; i < COUNT_OF(terminating); i++)
		if (sigaction(terminating[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaddset(&set, terminating[i]);
	return set;
}

static void hold_signals(struct linker_process *process)
{
	sigset_t blocked = awaited_signals();

	if (process->holds_signals)
		return;
	process->holds_signals = true;
	signal(SIGCHLD, SIG_DFL);
	sigaddset(&blocked, SIGPIPE);
	sigaddset(&blocked, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &blocked, &process->old_mask);
}

/* The parent may be NULL. Linkers disagree on how to quote a path in a dependency file. */
static char *make_directory(const char *parent)
{
	char *real = parent ? realpath(parent, NULL) : NULL;
	char *path = NULL;

	if (real && !strpbrk(real, " \t\n\\#$"))
		path = xasprintf("%s/prof-ld.XXXXXX", real);
	free(real);
	if (path && mkdtemp(path))
		return path;
	free(path);
	return NULL;
}

bool linker_process_open(struct linker_process *process, struct error *error)
{
	const char *const parents[] = {getenv("TMPDIR"), P_tmpdir, "."};

	hold_signals(process);
	for (size_t i = 0; !process->directory && i < COUNT_OF(parents); i++)
		process->directory = make_directory(parents[i]);
	if (!process->directory)
		return fail_errno(error, "cannot make a temporary directory");
	for (size_t i = 0; i < SCRATCH_COUNT; i++)
		if (!process->paths[i])
			process->paths[i] =
				xasprintf("%s/%s", process->directory, scratch_names[i]);
	return true;
}

FILE *linker_process_create(struct linker_process *process, enum scratch_file file,
			    struct error *error)
{
	if (!linker_process_open(process, error))
		return NULL;

	FILE *stream = fopen(process->paths[file], "we");

	if (!stream)
		error_set_errno(error, "cannot create %s", process->paths[file]);
	return stream;
}

bool linker_process_close_file(const struct linker_process *process, enum scratch_file file,
			       FILE *stream, struct error *error)
{
	const bool written = !ferror(stream);

	return (fclose(stream) == 0 && written) ||
	       fail_errno(error, "cannot write %s", process->paths[file]);
}

/* A command line is exact, where linkers differ on response files: lld drops an empty word. */
static bool needs_response_file(const struct string_list *arguments)
{
	size_t bytes = 0;

	for (size_t i = 0; i < arguments->count; i++)
		bytes += strlen(arguments->items[i]) + 1 + sizeof *arguments->items;
	return bytes > COMMAND_LINE_BYTES;
}

/* Without a response file the arguments may still fit, so a failure is not reported. */
static bool write_response_file(struct linker_process *process, const struct string_list *arguments)
{
	struct error ignored = {0};
	FILE *stream = linker_process_create(process, SCRATCH_RESPONSE, &ignored);

	if (stream)
		response_write(arguments, stream);

	const bool ok =
		stream && linker_process_close_file(process, SCRATCH_RESPONSE, stream, &ignored);

	error_release(&ignored);
	return ok;
}

static void redirect(posix_spawn_file_actions_t *actions, int descriptor, const char *path)
{
	if (posix_spawn_file_actions_addopen(actions, descriptor, path,
					     O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR))
		out_of_memory();
}

/* Returns an errno value. */
static int spawn(const struct linker_process *process, char *const *command, enum messages messages,
		 pid_t *child)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;

	if (posix_spawn_file_actions_init(&actions) || posix_spawnattr_init(&attributes))
		out_of_memory();
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	posix_spawnattr_setsigmask(&attributes, &process->old_mask);
	if (messages == MESSAGES_HELD) {
		redirect(&actions, STDOUT_FILENO, process->paths[SCRATCH_STDOUT]);
		redirect(&actions, STDERR_FILENO, process->paths[SCRATCH_STDERR]);
	}

	const int result = posix_spawn(child, command[0], &actions, &attributes, command, environ);

	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return result;
}

static void await(struct linker_process *process, pid_t child)
{
	const sigset_t awaited = awaited_signals();

	while (waitpid(child, &process->status, WNOHANG) == 0) {
		const int number = sigwaitinfo(&awaited, NULL);

		if (number > 0 && number != SIGCHLD) {
			process->signal = number;
			kill(child, number);
		}
	}
}

bool linker_process_run(struct linker_process *process, const struct string_list *arguments,
			enum messages messages)
{
	struct string_list command = {0};
	pid_t child;

	if (process->signal)
		return false;
	hold_signals(process);
	string_list_add(&command, process->linker);
	if (process->takes_response_file && needs_response_file(arguments) &&
	    write_response_file(process, arguments))
		string_list_take(&command, xasprintf("@%s", process->paths[SCRATCH_RESPONSE]));
	else
		string_list_append(&command, arguments);

	const int failure = spawn(process, command.items, messages, &child);

	string_list_release(&command);
	process->status = W_EXITCODE(STATUS_SYSTEM, 0);
	if (!failure)
		await(process, child);
	else if (messages == MESSAGES_SHOWN)
		diag_warn("cannot run %s: %s", process->linker, strerror(failure));
	return process->status == 0;
}

static void show(const char *path, const char *noise, FILE *stream)
{
	struct buffer text = {0};

	if (file_read(path, &text)) {
		const char *rest = text.text;

		for (const char *at; noise && (at = strstr(rest, noise)); rest = at + strlen(noise))
			fwrite(rest, 1, (size_t)(at - rest), stream);
		fwrite(rest, 1, text.length - (size_t)(rest - text.text), stream);
	}
	fflush(stream);
	buffer_release(&text);
}

void linker_process_show_messages(const struct linker_process *process, const char *noise)
{
	show(process->paths[SCRATCH_STDOUT], NULL, stdout);
	show(process->paths[SCRATCH_STDERR], noise, stderr);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status, (void)type, (void)walk;
	remove(path);
	return 0;
}

/* A signal that our own writes raised must not end a link that would have worked. */
static void discard_pending(int number)
{
	signal(number, signal(number, SIG_IGN));
}

void linker_process_release(struct linker_process *process)
{
	/* A linker may have put files of its own beside the trial's output. */
	if (process->directory)
		nftw(process->directory, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
	for (size_t i = 0; i < SCRATCH_COUNT; i++)
		free(process->paths[i]);
	free(process->directory);
	if (!process->holds_signals)
		return;
	discard_pending(SIGPIPE);
	discard_pending(SIGXFSZ);
	sigprocmask(SIG_SETMASK, &process->old_mask, NULL);
}

int linker_process_finish(struct linker_process *process)
{
	const int status = process->status;
	const int fatal =
		WIFSIGNALED(status) && !process->signal ? WTERMSIG(status) : process->signal;

	linker_process_release(process);
	if (!fatal)
		return WEXITSTATUS(status);
	/* Our core would replace the linker's. */
	setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
	signal(fatal, SIG_DFL);
	raise(fatal);
	return STATUS_SYSTEM;
}
