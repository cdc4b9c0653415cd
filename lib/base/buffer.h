/* A growing string. Starts zeroed; once anything was added, text is NUL-terminated. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include <stdarg.h>
#include <stddef.h>

#include "base/diag.h"

struct buffer {
	char *text;
	size_t length, capacity;
};

void buffer_add(struct buffer *buffer, const void *bytes, size_t length);
void buffer_add_char(struct buffer *buffer, char byte);
void buffer_add_string(struct buffer *buffer, const char *text);
/* Adds text with control characters and invalid UTF-8 as \xNN: safe for a terminal and JSON. */
void buffer_add_printable(struct buffer *buffer, const char *text);
/* The same as a string, for the caller to free. */
char *printable_copy(const char *text);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
/* Makes it the empty string, keeping the memory. */
void buffer_reset(struct buffer *buffer);
/* Hands the text, never NULL, to the caller and leaves the buffer zeroed. */
char *buffer_detach(struct buffer *buffer);
void buffer_release(struct buffer *buffer);

#endif
