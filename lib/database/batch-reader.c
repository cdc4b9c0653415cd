#include "database/batch-reader.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/decompress.h"
#include "base/paths.h"
#include "base/subprocess.h"
#include "database/tree-check.h"

void batch_reader_write_requests(struct batch_reader *reader, FILE *stream)
{
	/* Faults are named later, as each item is read. */
	reader->quiet = true;
	for (struct item item = {0}; listing_next(&reader->listing, &item);) {
		const struct contents contents = tree_check_item(reader, &item);

		if (contents.text)
			fprintf(stream, "%s\n", contents.text->object);
		if (contents.profile)
			fprintf(stream, "%s\n", contents.profile->object);
	}
	reader->quiet = false;
}

static bool start_git(struct batch_reader *reader, FILE *requests)
{
	static const char *const command[] = {"git", "cat-file", "--batch", "--buffer", NULL};

	batch_reader_write_requests(reader, requests);
	if (ferror(requests) || fseek(requests, 0, SEEK_SET) != 0)
		return fail_errno(&reader->error, "cannot write a temporary file");

	const int fd = subprocess_start(command, fileno(requests), &reader->git);

	if (fd < 0)
		return fail_system(&reader->error, "cannot run git: %s", strerror(errno));
	reader->blobs = input_from_descriptor("git cat-file", fd, &reader->error);
	return reader->blobs;
}

/* The requests go through a file: git and we would wait for each other at two full pipes. */
bool batch_reader_start(struct batch_reader *reader)
{
	if (reader->skips_repeats)
		listing_mark_repeats(&reader->listing);

	FILE *requests = temporary_file(&reader->error);
	const bool ok = requests && start_git(reader, requests);

	if (requests)
		fclose(requests);
	return ok;
}

void batch_reader_fault(struct batch_reader *reader, const char *format, ...)
{
	struct buffer text = {0};
	va_list arguments;

	if (reader->quiet)
		return;
	reader->faults++;
	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	diag_warn("%s", text.text);
	buffer_release(&text);
}

bool batch_reader_take_error(struct batch_reader *reader, struct error *error)
{
	if (error->status == STATUS_BAD_INPUT)
		batch_reader_fault(reader, "%s", error->message);
	else
		error_set(&reader->error, error->status, "%s", error->message);
	error_release(error);
	return false;
}

/* "OBJECT blob SIZE", a newline, the content and a newline. */
static const unsigned char *take_blob(struct batch_reader *reader, const struct entry *entry)
{
	char *header = xasprintf("%s blob %" PRIu64 "\n", entry->object, entry->size);
	const size_t length = strlen(header);
	const unsigned char *bytes = input_take(reader->blobs, length + (size_t)entry->size + 1);
	const bool ok = bytes && memcmp(bytes, header, length) == 0;

	free(header);
	return ok ? bytes + length : NULL;
}

struct input *batch_reader_open(struct batch_reader *reader, const struct entry *entry)
{
	if (!entry || reader->error.status)
		return NULL;

	const unsigned char *bytes = take_blob(reader, entry);

	if (!bytes) {
		error_set(&reader->error, STATUS_SYSTEM, "%s: git could not read object %s",
			  entry->path, entry->object);
		return NULL;
	}

	/* Compression would get round the limits on size, and git compresses anyway. */
	struct decompressor *decompressor = decompressor_new(bytes, (size_t)entry->size);

	if (!decompressor)
		return input_from_memory(entry->path, bytes, (size_t)entry->size);
	decompressor_free(decompressor);
	batch_reader_fault(reader, "%s: compressed; files are stored as plain text", entry->path);
	return NULL;
}

void batch_reader_finish(struct batch_reader *reader, struct error *error)
{
	if (reader->error.status)
		error_set(error, reader->error.status, "%s", reader->error.message);
	listing_release(&reader->listing);
	input_close(reader->blobs);
	/* Git's status adds nothing, since each blob was checked to have come whole. */
	if (reader->git)
		subprocess_wait(reader->git);
	error_release(&reader->error);
}
