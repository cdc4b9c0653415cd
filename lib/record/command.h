/* Starting the command, and standing in for it towards whoever started us. */
#ifndef RECORD_COMMAND_H
#define RECORD_COMMAND_H

#include <sys/types.h>

#include "base/diag.h"

/* The exit statuses that shells give. */
enum {
	EXIT_CANNOT_RUN = 126,
	EXIT_NOT_FOUND = 127,
};

struct command {
	char *const *arguments;
	bool divert_output;   /* to standard error */
	bool runs_regardless; /* even if the channel is closed without command_start */
	bool keeps_id;	      /* the caller's process becomes the command, and a new one returns */

	/* Set by command_fork. */
	pid_t id;
	int channel;
};

/* The file that execvp would run, for the caller to free; or NULL. */
char *command_find(const char *name);
/* Where the loader would look for the program's library of that name; the caller frees. */
char *command_find_library(const char *program, const char *name);

/* Becomes the command, with no recording. */
_Noreturn void command_exec(const struct command *command);
/* Forks. One of the two processes waits for command_start, and then becomes the command. */
bool command_fork(struct command *command, struct error *error);
/* Under Yama, only an ancestor may trace a process, or one that it names and its descendants. */
void command_admit_tracer(const struct command *command, pid_t tracer);
void command_start(struct command *command);
void command_cancel(struct command *command);

/* The exit status for a wait status. If that tells of a signal, we die of the same one. */
int command_mirror_status(int status);

#endif
