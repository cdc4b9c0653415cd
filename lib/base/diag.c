#include "base/diag.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"

static const char *program = "profiledb";

static void replace(struct error *error, enum status status, struct buffer *message)
{
	free(error->message);
	error->status = status;
	error->message = buffer_detach(message);
}

void error_set(struct error *error, enum status status, const char *format, ...)
{
	struct buffer message = {0};
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(&message, format, arguments);
	va_end(arguments);
	replace(error, status, &message);
}

static enum status status_of_errno(int number)
{
	switch (number) {
	case EACCES:
	case EISDIR:
	case ELOOP:
	case ENAMETOOLONG:
	case ENOENT:
	case ENOTDIR:
		return STATUS_BAD_INPUT;
	default:
		return STATUS_SYSTEM;
	}
}

void error_set_errno(struct error *error, const char *format, ...)
{
	const int number = errno;
	struct buffer message = {0};
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(&message, format, arguments);
	va_end(arguments);
	buffer_printf(&message, ": %s", strerror(number));
	replace(error, status_of_errno(number), &message);
}

void error_release(struct error *error)
{
	free(error->message);
	*error = (struct error){0};
}

void diag_set_program(const char *name)
{
	program = name;
}

void diag_warn(const char *format, ...)
{
	struct buffer text = {0}, line = {0};
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	buffer_printf(&line, "%s: ", program);
	buffer_add_printable(&line, text.text);
	buffer_add_char(&line, '\n');
	fputs(line.text, stderr);
	buffer_release(&text);
	buffer_release(&line);
}
