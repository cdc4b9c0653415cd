/* Capturing another program's output. */
#ifndef BASE_SUBPROCESS_H
#define BASE_SUBPROCESS_H

#include <sys/types.h>

#include "base/buffer.h"

/*
 * Starts a command from PATH that reads the descriptor input; given -1, it has no input and its
 * diagnostics are dropped. Returns a pipe from its output, or -1 with errno set.
 */
int subprocess_start(const char *const *command, int input, pid_t *child);
/* True if it exited with 0. */
bool subprocess_wait(pid_t child);

/*
 * Runs a command from PATH, with no shell, no input and no diagnostics, and replaces the
 * buffer's text with its output. True if it exited with 0.
 */
bool subprocess_capture(const char *const *command, struct buffer *output);

#endif
