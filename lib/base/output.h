/* Output that appears whole or not at all. */
#ifndef BASE_OUTPUT_H
#define BASE_OUTPUT_H

#include <signal.h>
#include <stdio.h>

#include "base/diag.h"

/* Write to stream without checking; output_commit notices any failure. */
struct output {
	FILE *stream;
	const char *name;
	char *target, *temporary; /* NULL when writing directly */
	sigset_t old_mask;
	struct sigaction old_size_action;
};

bool output_is_standard(const char *path);
/*
 * NULL and "-" are standard output. A regular file is replaced through a temporary one, behind
 * any symbolic links; a device or pipe is written directly. Terminating signals wait while a
 * temporary file exists, so open only when the content is ready.
 */
bool output_open(struct output *output, const char *path, struct error *error);
/* Either of these ends the output. A closed pipe is an error with an empty message. */
bool output_commit(struct output *output, struct error *error);
void output_abandon(struct output *output);

#endif
