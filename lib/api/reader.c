/* Reading a stream of profiles. */
#include <fcntl.h>
#include <stdlib.h>

#include "api/profile.h"
#include "base/alloc.h"
#include "profile/read.h"

struct profiledb_reader {
	struct profiledb_context *context;
	struct input *input;
	struct profiledb_profile *unfinished; /* stays after a failure */
	bool started;
};

/* The input is NULL after a failure. */
static int finish_opening(struct profiledb_context *context, struct input *input,
			  struct profiledb_reader **reader)
{
	if (input) {
		*reader = xcalloc(1, sizeof **reader);
		**reader = (struct profiledb_reader){.context = context, .input = input};
	}
	return api_leave(context);
}

int profiledb_reader_open_path(struct profiledb_context *context, const char *path,
			       struct profiledb_reader **reader)
{
	*reader = NULL;
	API_ENTER(context);

	const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);

	return finish_opening(context, input_from_descriptor(path, fd, &context->error), reader);
}

int profiledb_reader_open_fd(struct profiledb_context *context, int fd, const char *name,
			     struct profiledb_reader **reader)
{
	*reader = NULL;
	API_ENTER(context);

	const int own = fcntl(fd, F_DUPFD_CLOEXEC, 3);

	return finish_opening(context, input_from_descriptor(name, own, &context->error), reader);
}

int profiledb_reader_open_memory(struct profiledb_context *context, const void *bytes,
				 size_t length, const char *name, struct profiledb_reader **reader)
{
	*reader = NULL;
	API_ENTER(context);
	return finish_opening(context, input_from_memory(name, bytes, length), reader);
}

int profiledb_reader_next(struct profiledb_reader *reader, struct profiledb_profile **profile)
{
	struct profiledb_context *context = reader->context;
	const char *name = input_name(reader->input);

	*profile = NULL;
	API_ENTER(context);
	if (reader->unfinished)
		return api_fail(context, PROFILEDB_BAD_USAGE, "%s: reading has failed before",
				name);
	if (reader->started && !profile_follows(reader->input))
		return input_ok(reader->input, &context->error)
			       ? api_fail(context, PROFILEDB_NOT_FOUND, "%s: no more profiles",
					  name)
			       : api_leave(context);
	reader->started = true;
	reader->unfinished = api_profile_new(context);
	reader->unfinished->source = xstrdup(name);
	if (profile_read_next(&reader->unfinished->profile, reader->input, &context->error))
		*profile = api_profile_detach(&reader->unfinished);
	return api_leave(context);
}

void profiledb_reader_free(struct profiledb_reader *reader)
{
	if (!reader)
		return;
	profiledb_profile_free(reader->unfinished);
	input_close(reader->input);
	free(reader);
}
