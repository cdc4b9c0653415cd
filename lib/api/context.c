#include "api/context.h"

#include <stdlib.h>
#include <string.h>

_Static_assert((int)PROFILEDB_BAD_INPUT == STATUS_BAD_INPUT &&
		       (int)PROFILEDB_BAD_USAGE == STATUS_BAD_USAGE &&
		       (int)PROFILEDB_SYSTEM == STATUS_SYSTEM,
	       "api_leave returns a status as it is");

static void warn(void *data, const char *text)
{
	const struct profiledb_context *context = data;
	struct buffer printable = {0};

	buffer_add_printable(&printable, text);
	if (context->opts.warn)
		context->opts.warn(context->opts.data, printable.text);
	buffer_release(&printable);
}

static void jump_back(void *data)
{
	struct profiledb_context *context = data;

	longjmp(context->no_memory, 1);
}

bool api_enter(struct profiledb_context *context)
{
	if (context->exhausted)
		return false;
	context->message.length = 0;
	context->outer_handler = diag_set_handler(&context->handler);
	return true;
}

int api_abandon(struct profiledb_context *context)
{
	context->exhausted = true;
	output_abandon(&context->output);
	diag_set_handler(context->outer_handler);
	return PROFILEDB_NO_MEMORY;
}

int api_leave_as(struct profiledb_context *context, enum profiledb_status status)
{
	const bool failed = context->error.status != STATUS_OK;

	if (failed) {
		buffer_add_printable(&context->message, context->error.message);
		error_release(&context->error);
	}
	diag_set_handler(context->outer_handler);
	return failed ? (int)status : PROFILEDB_OK;
}

int api_leave(struct profiledb_context *context)
{
	return api_leave_as(context, (enum profiledb_status)context->error.status);
}

int api_fail(struct profiledb_context *context, enum profiledb_status status, const char *format,
	     ...)
{
	struct buffer text = {0};
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	context->error = (struct error){STATUS_BAD_INPUT, buffer_detach(&text)};
	return api_leave_as(context, status);
}

static size_t size_of(const void *theirs)
{
	return *(const size_t *)theirs;
}

/* An option of a later release is refused if it is set, since ignoring it could mislead. */
static bool copy_options(void *ours, size_t size, const void *theirs)
{
	if (!theirs)
		return true;
	for (size_t i = size; i < size_of(theirs); i++)
		if (((const char *)theirs)[i])
			return false;
	memcpy(ours, theirs, size < size_of(theirs) ? size : size_of(theirs));
	return size_of(theirs) >= sizeof(size_t);
}

bool api_import(void *ours, size_t size, const void *theirs, struct error *error)
{
	if (copy_options(ours, size, theirs))
		return true;
	error_set(error, STATUS_BAD_USAGE, "the options lack sz, or need a later libprofiledb");
	return false;
}

bool api_export(void *theirs, const void *ours, size_t size, struct error *error)
{
	const size_t room = size_of(theirs);

	if (room < sizeof room) {
		error_set(error, STATUS_BAD_USAGE, "the struct to fill lacks sz");
		return false;
	}
	memset(theirs, 0, room);
	memcpy(theirs, ours, size < room ? size : room);
	*(size_t *)theirs = room;
	return true;
}

int profiledb_context_new(const struct profiledb_context_opts *opts,
			  struct profiledb_context **context)
{
	struct profiledb_context_opts known = {0};

	*context = NULL;
	if (!copy_options(&known, sizeof known, opts))
		return PROFILEDB_BAD_USAGE;

	struct profiledb_context *made = calloc(1, sizeof *made);

	if (!made)
		return PROFILEDB_NO_MEMORY;
	made->opts = known;
	made->handler.warn = warn;
	made->handler.out_of_memory = jump_back;
	made->handler.data = made;
	*context = made;
	return PROFILEDB_OK;
}

const char *profiledb_context_error(const struct profiledb_context *context)
{
	if (!context)
		return "no context could be made";
	if (context->exhausted)
		return "out of memory";
	return context->message.length ? context->message.text : "";
}

void profiledb_context_free(struct profiledb_context *context)
{
	if (!context)
		return;
	error_release(&context->error);
	buffer_release(&context->message);
	buffer_release(&context->written);
	free(context);
}
