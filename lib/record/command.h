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
	pid_t id;
	int start_pipe; /* the child waits for a byte on it before the exec */
};

/* The file that execvp would run, for the caller to free; or NULL. */
char *command_find(const char *name);
/* Where the loader would look for the program's library of that name; the caller frees. */
char *command_find_library(const char *program, const char *name);

/* Forks a child that waits for command_start. divert sends its output to standard error. */
bool command_fork(struct command *command, char *const *arguments, bool divert,
		  struct error *error);
void command_start(struct command *command);
void command_cancel(struct command *command);

/* The exit status for a wait status. If that tells of a signal, we die of the same one. */
int command_mirror_status(int status);

#endif
