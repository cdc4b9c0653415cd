#include "base/diag.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"

static struct diag_handler no_handler, *default_handler = &no_handler;
static _Thread_local struct diag_handler *thread_handler;

void error_set(struct error *error, enum status status, const char *format, ...)
{
	struct buffer message = {0};
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(&message, format, arguments);
	va_end(arguments);
	free(error->message);
	*error = (struct error){status, message.text};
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
	error_set(error, status_of_errno(number), "%s: %s", message.text, strerror(number));
	buffer_release(&message);
}

void error_release(struct error *error)
{
	free(error->message);
	*error = (struct error){0};
}

void diag_set_default_handler(struct diag_handler *handler)
{
	default_handler = handler;
}

struct diag_handler *diag_set_handler(struct diag_handler *handler)
{
	struct diag_handler *replaced = thread_handler;

	thread_handler = handler;
	return replaced;
}

struct diag_handler *diag_handler(void)
{
	return thread_handler ? thread_handler : default_handler;
}

void diag_warn(const char *format, ...)
{
	const struct diag_handler *handler = diag_handler();
	struct buffer text = {0};
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	if (handler->warn)
		handler->warn(handler->data, text.text);
	buffer_release(&text);
}
