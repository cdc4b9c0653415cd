/*
 * Running the real linker or compiler, with scratch files that outlive no signal but SIGKILL. From
 * its first use until linker_process_finish, a terminating signal is passed on to the linker and
 * kept.
 */
#ifndef LINK_LINKER_PROCESS_H
#define LINK_LINKER_PROCESS_H

#include <signal.h>
#include <stdio.h>

#include "base/diag.h"
#include "base/string-list.h"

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
struct linker_process {
	const char *linker;
	bool takes_response_file; /* known to, because the link line had one */
	char *directory;	  /* NULL until it is open */
	char *paths[SCRATCH_COUNT];
	bool holds_signals;
	sigset_t old_mask;
	int signal; /* that told us to stop; or 0 */
	int status; /* of the last run, as from waitpid */
};

enum messages {
	MESSAGES_SHOWN,
	MESSAGES_HELD, /* until linker_process_show_messages; needs linker_process_open */
};

/* Makes the scratch directory if need be, and sets the paths. They need no quoting in make. */
bool linker_process_open(struct linker_process *process, struct error *error);
FILE *linker_process_create(struct linker_process *process, enum scratch_file file,
			    struct error *error);
bool linker_process_close_file(const struct linker_process *process, enum scratch_file file,
			       FILE *stream, struct error *error);

/* True if the linker succeeded. After a signal nothing more is run. */
bool linker_process_run(struct linker_process *process, const struct string_list *arguments,
			enum messages messages);
/* Leaves out of standard error each copy of the noise, which may be NULL. */
void linker_process_show_messages(const struct linker_process *process, const char *noise);

/* Removes the scratch files, and lets signals through again. */
void linker_process_release(struct linker_process *process);
/* The same. Then ends as the last run did: by its signal, or with this status. */
int linker_process_finish(struct linker_process *process);

#endif
