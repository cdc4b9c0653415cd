/*
 * Running the real linker, with scratch files that outlive no signal but SIGKILL. From its
 * first use until runner_finish, a terminating signal is passed on to the linker and kept.
 */
#ifndef LINK_LINKER_PROCESS_H
#define LINK_LINKER_PROCESS_H

#include <signal.h>
#include <stdio.h>

#include "base/diag.h"
#include "link/string-list.h"

enum scratch_file {
	SCRATCH_ORDER,
	SCRATCH_LTEXT,
	SCRATCH_TRIAL,
	SCRATCH_RESPONSE,
	SCRATCH_STDOUT,
	SCRATCH_STDERR,
	SCRATCH_COUNT
};

/* Starts zeroed but for the first two members. */
struct runner {
	const char *linker;
	bool takes_response_file; /* as is known, since it was given one */
	char *directory;	  /* NULL until it is open */
	char *paths[SCRATCH_COUNT];
	bool holds_signals;
	sigset_t old_mask;
	int signal; /* that told us to stop; or 0 */
	int status; /* of the last run, as from waitpid */
};

enum messages {
	MESSAGES_SHOWN,
	MESSAGES_HELD, /* until runner_show_messages; needs an open runner */
};

/* Makes the scratch directory if need be, and so the paths, which need no quoting in make. */
bool runner_open(struct runner *runner, struct error *error);
FILE *runner_create(struct runner *runner, enum scratch_file file, struct error *error);
bool runner_close_file(const struct runner *runner, enum scratch_file file, FILE *stream,
		       struct error *error);

/* True if the linker succeeded. After a signal nothing more is run. */
bool runner_run(struct runner *runner, const struct words *arguments, enum messages messages);
void runner_show_messages(const struct runner *runner);

/* Removes the scratch files, and lets signals through again. */
void runner_release(struct runner *runner);
/* The same. Then ends as the last run did: by its signal, or with this status. */
int runner_finish(struct runner *runner);

#endif
