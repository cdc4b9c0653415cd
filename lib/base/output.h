/* Output that appears whole or not at all. */
#ifndef BASE_OUTPUT_H
#define BASE_OUTPUT_H

#include <stdio.h>

#include "base/diag.h"

/* Write to stream without checking; output_commit notices any failure. */
struct output {
	FILE *stream;
	const char *name;
	char *target, *temporary; /* NULL when writing directly */
	bool standard;
};

/*
 * The callback gets true before a temporary file is created, and false once it is renamed or
 * removed. The commands block signals in between.
 */
void output_set_protection(void (*protect)(bool exists));

bool output_is_standard(const char *path);
/*
 * A regular file is replaced through a temporary one, behind any symbolic links; a device or pipe
 * is written directly. In a command, terminating signals wait while a temporary file exists, so
 * open only when the content is ready.
 */
bool output_open_file(struct output *output, const char *path, struct error *error);
/* The same, but NULL and "-" are standard output. */
bool output_open(struct output *output, const char *path, struct error *error);
/* Either of these ends the output. A closed pipe is an error with an empty message. */
bool output_commit(struct output *output, struct error *error);
void output_abandon(struct output *output);

#endif
