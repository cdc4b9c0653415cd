#include "bench/run.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"

/* What a shell exits with if it cannot start a command. */
enum {
	EXIT_NOT_EXECUTABLE = 126,
	EXIT_NOT_FOUND = 127,
};

bool text_needs_shell(const char *text)
{
	const char *program = skip_blanks(text);

	return !*program || strpbrk(text, "|&;<>()$`\\\"'*?[#~!\n") ||
	       memchr(program, '=', strcspn(program, " \t"));
}

void invocation_parse(struct invocation *invocation, const char *text, bool through_shell)
{
	if (through_shell) {
		string_list_split(&invocation->words, "/bin/sh -c --", " ");
		string_list_add(&invocation->words, text);
	} else {
		string_list_split(&invocation->words, text, " \t");
	}
}

void invocation_exec(const struct invocation *invocation)
{
	const int null = open("/dev/null", O_RDWR | O_CLOEXEC);

	if (dup2(null, STDIN_FILENO) >= 0 && dup2(null, STDOUT_FILENO) >= 0 &&
	    (invocation->shows_errors || dup2(null, STDERR_FILENO) >= 0))
		execvp(invocation->words.items[0], invocation->words.items);
	_exit(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE);
}

bool invocation_check(const struct invocation *invocation, int status, struct error *error)
{
	if (WIFSIGNALED(status))
		return fail_system(error, "'%s' was ended by a signal: %s", invocation->name,
				   strsignal(WTERMSIG(status)));

	const int code = WEXITSTATUS(status);
	const char *hint = code == EXIT_NOT_FOUND	 ? ": not found"
			   : code == EXIT_NOT_EXECUTABLE ? ": not executable"
			   : invocation->shows_errors	 ? ""
							 : "; --show-errors shows its messages";

	return !code || fail_system(error, "'%s' exited with %d%s", invocation->name, code, hint);
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double seconds(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

/*
 * A process keeps its peak RSS across exec. After vfork or posix_spawn that would be the peak of
 * this whole program; after fork it is only the pages that this program has written to.
 */
bool invocation_run(const struct invocation *invocation, double values[QUANTITIES],
		    struct error *error)
{
	const double start = now();
	const pid_t child = fork();
	struct rusage usage;
	int status;

	if (child == 0)
		invocation_exec(invocation);
	if (child < 0 || wait4(child, &status, 0, &usage) < 0)
		return fail_system(error, "cannot run '%s': %s", invocation->name, strerror(errno));
	values[QUANTITY_WALL_TIME] = now() - start;
	values[QUANTITY_CPU_TIME] = seconds(usage.ru_utime) + seconds(usage.ru_stime);
	values[QUANTITY_FAULTS] = (double)usage.ru_minflt + (double)usage.ru_majflt;
	values[QUANTITY_PEAK_RSS] = 1024 * (double)usage.ru_maxrss;
	return invocation_check(invocation, status, error);
}
