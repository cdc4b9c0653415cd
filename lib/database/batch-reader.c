#include "database/batch-reader.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/decompress.h"

void reader_fault(struct reader *reader, const char *format, ...)
{
	struct buffer text = {0};
	va_list arguments;

	reader->faults++;
	if (reader->quiet)
		return;
	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	diag_warn("%s", text.text);
	buffer_release(&text);
}

bool reader_take_error(struct reader *reader, struct error *error)
{
	if (error->status == STATUS_BAD_INPUT)
		reader_fault(reader, "%s", error->message);
	else
		error_set(&reader->error, error->status, "%s", error->message);
	error_release(error);
	return false;
}

/* "OBJECT blob SIZE", a newline, the content and a newline. */
static const unsigned char *take_blob(struct reader *reader, const struct entry *entry)
{
	char *header = xasprintf("%s blob %" PRIu64 "\n", entry->object, entry->size);
	const size_t length = strlen(header);
	const unsigned char *bytes = input_take(reader->blobs, length + (size_t)entry->size + 1);
	const bool ok = bytes && memcmp(bytes, header, length) == 0;

	free(header);
	return ok ? bytes + length : NULL;
}

struct input *reader_open(struct reader *reader, const struct entry *entry)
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
	reader_fault(reader, "%s: compressed; files are stored as plain text", entry->path);
	return NULL;
}

void reader_release(struct reader *reader)
{
	listing_release(&reader->listing);
	input_close(reader->blobs);
	error_release(&reader->error);
}
