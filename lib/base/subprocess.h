/* Asking another program a question. */
#ifndef BASE_SUBPROCESS_H
#define BASE_SUBPROCESS_H

#include "base/buffer.h"

/*
 * Runs a command from PATH, with no shell, no input and no diagnostics, and replaces the
 * buffer's text with its output. True if it exited with 0.
 */
bool subprocess_capture(const char *const *command, struct buffer *output);

#endif
