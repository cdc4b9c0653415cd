/*
 * What a command does to its own process, and a library may not. Linking this is enough: warnings
 * then go to standard error, a lack of memory exits, signals spare temporary output files, and
 * input that was meant for another command is refused with that command's name.
 */
#include <errno.h>
#include <jansson.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/output.h"
#include "cli/advice.h"
#include "cli/cli.h"

static const char *program = "profiledb";

void cli_set_program(const char *name)
{
	program = name;
}

/* One write, so that the lines of threads and of parallel commands do not mix. */
static void print_warning(void *data, const char *text)
{
	struct buffer line = {0};

	(void)data;
	buffer_printf(&line, "%s: ", program);
	buffer_add_printable(&line, text);
	buffer_add_char(&line, '\n');
	fputs(line.text, stderr);
	buffer_release(&line);
}

static void exit_for_memory(void *data)
{
	static pthread_mutex_t exiting = PTHREAD_MUTEX_INITIALIZER;

	(void)data;
	/* Threads run out together, and only one may call exit. */
	pthread_mutex_lock(&exiting);
	fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
	exit(STATUS_SYSTEM);
}

/* Terminating signals wait, and the limit on a file's size becomes an error of the write. */
static void hold_signals(bool hold)
{
	static struct sigaction old_size_action;
	static sigset_t old_mask;
	static unsigned holders;

	if (hold && !holders++) {
		sigset_t held;

		sigemptyset(&held);
		sigaddset(&held, SIGHUP);
		sigaddset(&held, SIGINT);
		sigaddset(&held, SIGTERM);
		sigprocmask(SIG_BLOCK, &held, &old_mask);
		sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, &old_size_action);
	} else if (!hold && !--holders) {
		sigaction(SIGXFSZ, &old_size_action, NULL);
		sigprocmask(SIG_SETMASK, &old_mask, NULL);
	}
}

__attribute__((constructor)) static void set_up_process(void)
{
	static struct diag_handler handler = {.warn = print_warning,
					      .out_of_memory = exit_for_memory};

	diag_set_default_handler(&handler);
	output_set_protection(hold_signals);
	input_set_adviser(advice_for_input);
	json_set_alloc_funcs(xmalloc, free);
}
