/* Writing a profile. The output is the context's, which closes it if memory runs out. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "api/profile.h"
#include "base/alloc.h"
#include "profile/write.h"

static bool check_writable(const struct profiledb_profile *profile)
{
	return profile_check_writable(&profile->profile, &profile->context->error);
}

static bool write_output(const struct profiledb_profile *profile)
{
	struct output *output = &profile->context->output;
	struct error *error = &profile->context->error;
	const char *name = output->name;

	profile_write(&profile->profile, output->stream);
	if (output_commit(output, error))
		return true;
	return *error->message ? false : fail_system(error, "%s: the pipe was closed", name);
}

int profiledb_profile_write_path(struct profiledb_profile *profile, const char *path)
{
	struct profiledb_context *context = profile->context;

	API_ENTER(context);
	if (check_writable(profile) && output_open_file(&context->output, path, &context->error))
		write_output(profile);
	return api_leave(context);
}

static bool open_descriptor(struct output *output, int fd, const char *name, struct error *error)
{
	const int own = fcntl(fd, F_DUPFD_CLOEXEC, 3);

	*output = (struct output){.name = name, .stream = own < 0 ? NULL : fdopen(own, "w")};
	if (output->stream)
		return true;
	error_set_errno(error, "%s: cannot write", name);
	if (own >= 0)
		close(own);
	return false;
}

int profiledb_profile_write_fd(struct profiledb_profile *profile, int fd, const char *name)
{
	struct profiledb_context *context = profile->context;

	API_ENTER(context);
	if (check_writable(profile) && open_descriptor(&context->output, fd, name, &context->error))
		write_output(profile);
	return api_leave(context);
}

/* open_memstream can lose bytes without an error, and buffer_add would jump out of stdio. */
static ssize_t append(void *cookie, const char *bytes, size_t length)
{
	struct buffer *buffer = cookie;

	if (buffer->length + length >= buffer->capacity) {
		char *larger = reallocarray(buffer->text, 2, buffer->length + length + 1);

		if (!larger)
			return 0;
		buffer->text = larger;
		buffer->capacity = 2 * (buffer->length + length + 1);
	}
	buffer_add(buffer, bytes, length);
	return (ssize_t)length;
}

int profiledb_profile_write_memory(struct profiledb_profile *profile, char **text, size_t *length)
{
	struct profiledb_context *context = profile->context;
	const cookie_io_functions_t functions = {.write = append};

	*text = NULL;
	*length = 0;
	API_ENTER(context);
	if (!check_writable(profile))
		return api_leave(context);
	context->output = (struct output){.name = "memory",
					  .stream = fopencookie(&context->written, "w", functions)};
	if (!context->output.stream || !write_output(profile))
		out_of_memory();
	*length = context->written.length;
	*text = buffer_detach(&context->written);
	return api_leave(context);
}
