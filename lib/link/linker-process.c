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
#include "link/paths.h"
#include "link/response-file.h"

/* Linux takes at least four times as much, with the environment and what collect2 adds. */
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

static void hold_signals(struct runner *runner)
{
	sigset_t blocked = awaited_signals();

	if (runner->holds_signals)
		return;
	runner->holds_signals = true;
	signal(SIGCHLD, SIG_DFL);
	sigaddset(&blocked, SIGPIPE);
	sigaddset(&blocked, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &blocked, &runner->old_mask);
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

bool runner_open(struct runner *runner, struct error *error)
{
	const char *const parents[] = {getenv("TMPDIR"), P_tmpdir, "."};

	hold_signals(runner);
	for (size_t i = 0; !runner->directory && i < COUNT_OF(parents); i++)
		runner->directory = make_directory(parents[i]);
	if (!runner->directory)
		return fail_errno(error, "cannot make a temporary directory");
	for (size_t i = 0; i < SCRATCH_COUNT; i++)
		if (!runner->paths[i])
			runner->paths[i] = xasprintf("%s/%s", runner->directory, scratch_names[i]);
	return true;
}

FILE *runner_create(struct runner *runner, enum scratch_file file, struct error *error)
{
	if (!runner_open(runner, error))
		return NULL;

	FILE *stream = fopen(runner->paths[file], "we");

	if (!stream)
		error_set_errno(error, "cannot create %s", runner->paths[file]);
	return stream;
}

bool runner_close_file(const struct runner *runner, enum scratch_file file, FILE *stream,
		       struct error *error)
{
	const bool written = !ferror(stream);

	return (fclose(stream) == 0 && written) ||
	       fail_errno(error, "cannot write %s", runner->paths[file]);
}

/* A command line is exact, where linkers differ on response files: lld drops an empty word. */
static bool needs_response_file(const struct words *arguments)
{
	size_t bytes = 0;

	for (size_t i = 0; i < arguments->count; i++)
		bytes += strlen(arguments->items[i]) + 1 + sizeof *arguments->items;
	return bytes > COMMAND_LINE_BYTES;
}

/* Without a response file the arguments may still fit, so a failure is not reported. */
static bool write_response_file(struct runner *runner, const struct words *arguments)
{
	struct error ignored = {0};
	FILE *stream = runner_create(runner, SCRATCH_RESPONSE, &ignored);

	if (stream)
		response_write(arguments, stream);

	const bool ok = stream && runner_close_file(runner, SCRATCH_RESPONSE, stream, &ignored);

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
static int spawn(const struct runner *runner, char *const *command, enum messages messages,
		 pid_t *child)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;

	if (posix_spawn_file_actions_init(&actions) || posix_spawnattr_init(&attributes))
		out_of_memory();
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	posix_spawnattr_setsigmask(&attributes, &runner->old_mask);
	if (messages == MESSAGES_HELD) {
		redirect(&actions, STDOUT_FILENO, runner->paths[SCRATCH_STDOUT]);
		redirect(&actions, STDERR_FILENO, runner->paths[SCRATCH_STDERR]);
	}

	const int result = posix_spawn(child, command[0], &actions, &attributes, command, environ);

	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return result;
}

static void await(struct runner *runner, pid_t child)
{
	const sigset_t awaited = awaited_signals();

	while (waitpid(child, &runner->status, WNOHANG) == 0) {
		const int number = sigwaitinfo(&awaited, NULL);

		if (number > 0 && number != SIGCHLD) {
			runner->signal = number;
			kill(child, number);
		}
	}
}

bool runner_run(struct runner *runner, const struct words *arguments, enum messages messages)
{
	struct words command = {0};
	pid_t child;

	if (runner->signal)
		return false;
	hold_signals(runner);
	words_add(&command, runner->linker);
	if (runner->takes_response_file && needs_response_file(arguments) &&
	    write_response_file(runner, arguments))
		words_take(&command, xasprintf("@%s", runner->paths[SCRATCH_RESPONSE]));
	else
		words_append(&command, arguments);

	const int failure = spawn(runner, command.items, messages, &child);

	words_release(&command);
	runner->status = W_EXITCODE(STATUS_SYSTEM, 0);
	if (!failure)
		await(runner, child);
	else if (messages == MESSAGES_SHOWN)
		diag_warn("cannot run %s: %s", runner->linker, strerror(failure));
	return runner->status == 0;
}

static void show(const char *path, FILE *stream)
{
	struct buffer text = {0};

	if (file_read(path, &text))
		fwrite(text.text, 1, text.length, stream);
	fflush(stream);
	buffer_release(&text);
}

void runner_show_messages(const struct runner *runner)
{
	show(runner->paths[SCRATCH_STDOUT], stdout);
	show(runner->paths[SCRATCH_STDERR], stderr);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status, (void)type, (void)walk;
	remove(path);
	return 0;
}

/* Our own writes may have raised it, which must not end a link that would have worked. */
static void discard_pending(int number)
{
	signal(number, signal(number, SIG_IGN));
}

void runner_release(struct runner *runner)
{
	/* A linker may have put files of its own beside the trial's output. */
	if (runner->directory)
		nftw(runner->directory, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
	for (size_t i = 0; i < SCRATCH_COUNT; i++)
		free(runner->paths[i]);
	free(runner->directory);
	if (!runner->holds_signals)
		return;
	discard_pending(SIGPIPE);
	discard_pending(SIGXFSZ);
	sigprocmask(SIG_SETMASK, &runner->old_mask, NULL);
}

int runner_finish(struct runner *runner)
{
	const int status = runner->status;
	const int fatal =
		WIFSIGNALED(status) && !runner->signal ? WTERMSIG(status) : runner->signal;

	runner_release(runner);
	if (!fatal)
		return WEXITSTATUS(status);
	/* Our core would replace the linker's. */
	setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
	signal(fatal, SIG_DFL);
	raise(fatal);
	return STATUS_SYSTEM;
}
