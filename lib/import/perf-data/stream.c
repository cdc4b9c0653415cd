#include "import/perf-data/stream.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/limits.h"
#include "sampling/cursor.h"

enum {
	UNPACKED_BYTES = 256 * 1024
};

static const unsigned char *refuse(const struct stream *stream, const char *cause,
				   struct error *error)
{
	input_error_at(stream->input, stream->offset, error, "%s", cause);
	return NULL;
}

static size_t record_size(const struct stream *stream, const unsigned char *record)
{
	return load_u16(record + 6, stream->swapped);
}

/* Two types are followed by data that their size leaves out. */
static bool skip_payload(struct stream *stream, const unsigned char *record)
{
	const uint32_t type = load_u32(record, stream->swapped);
	struct cursor cursor = {record, RECORD_HEADER_BYTES, record_size(stream, record),
				stream->swapped, false};
	const uint64_t size = type == RECORD_AUXTRACE ? cursor_u64(&cursor) : cursor_u32(&cursor);

	return size <= stream->end - input_offset(stream->input) && input_skip(stream->input, size);
}

static const unsigned char *read_record(struct stream *stream, struct error *error)
{
	size_t available;
	const unsigned char *header = input_peek(stream->input, RECORD_HEADER_BYTES, &available);

	stream->offset = input_offset(stream->input);
	if (stream->offset == stream->end || (!available && stream->end == UINT64_MAX)) {
		if (stream->unpacked_start < stream->unpacked_end)
			return refuse(stream, "the compressed records are cut short", error);
		input_ok(stream->input, error);
		return NULL;
	}
	if (available < RECORD_HEADER_BYTES)
		return refuse(stream, "the recording is cut short", error);

	const size_t size = record_size(stream, header);

	if (size < RECORD_HEADER_BYTES || size > stream->end - stream->offset)
		return refuse(stream,
			      "a record has an impossible size; if this came through a pipe, "
			      "did the program write to it too?",
			      error);

	const unsigned char *record = input_take(stream->input, size);

	return record ? record : refuse(stream, "the recording is cut short", error);
}

/* All the packed records of a file form one zstd stream, which cuts across the records in it. */
static bool start_unpacking(struct stream *stream, const unsigned char *record, struct error *error)
{
	struct cursor cursor = {record, RECORD_HEADER_BYTES, record_size(stream, record),
				stream->swapped, false};
	const uint64_t length = load_u32(record, stream->swapped) == RECORD_COMPRESSED
					? cursor.size - cursor.at
					: cursor_u64(&cursor);
	const unsigned char *bytes = cursor_take(&cursor, length, 1);

	if (bytes && !stream->decompressor)
		stream->decompressor = decompressor_new(bytes, (size_t)length);
	if (!bytes || !stream->decompressor)
		return stream_fail(stream, "a compressed record is damaged", error);
	if (!stream->unpacked)
		stream->unpacked = xmalloc(UNPACKED_BYTES);
	stream->packed = (struct span){(unsigned char *)bytes, (size_t)length};
	stream->may_unpack_more = true;
	return true;
}

static bool unpack(struct stream *stream, struct error *error)
{
	const size_t kept = stream->unpacked_end - stream->unpacked_start;
	struct span room = {stream->unpacked + kept, UNPACKED_BYTES - kept};

	memmove(stream->unpacked, stream->unpacked + stream->unpacked_start, kept);
	if (decompressor_run(stream->decompressor, &stream->packed, &room))
		return stream_fail(stream, "a compressed record is damaged", error);
	stream->unpacked_start = 0;
	stream->unpacked_end = UNPACKED_BYTES - room.length;
	stream->unpacked_total += stream->unpacked_end - kept;
	stream->may_unpack_more = stream->packed.length || !room.length;
	return stream->unpacked_total <=
		       LIMIT_EXPANSION_BYTES + LIMIT_EXPANSION_RATIO * stream->offset ||
	       stream_fail(stream, "expands past the limit for compressed input", error);
}

/* NULL if no whole record can be unpacked until another compressed record is read. */
static const unsigned char *unpacked_record(struct stream *stream, struct error *error)
{
	do {
		const unsigned char *record = stream->unpacked + stream->unpacked_start;
		const size_t available = stream->unpacked_end - stream->unpacked_start;

		if (available < RECORD_HEADER_BYTES || available < record_size(stream, record))
			continue;
		if (record_size(stream, record) < RECORD_HEADER_BYTES)
			return refuse(stream, "a compressed record has an impossible size", error);
		stream->unpacked_start += record_size(stream, record);
		return record;
	} while (stream->may_unpack_more && unpack(stream, error));
	return NULL;
}

const unsigned char *stream_next(struct stream *stream, struct error *error)
{
	for (;;) {
		const unsigned char *record =
			stream->unpacked ? unpacked_record(stream, error) : NULL;

		if (record || error->status || !(record = read_record(stream, error)))
			return record;

		const uint32_t type = load_u32(record, stream->swapped);

		if (type == RECORD_COMPRESSED || type == RECORD_COMPRESSED_PADDED) {
			if (!start_unpacking(stream, record, error))
				return NULL;
		} else if (type != RECORD_TRACING_DATA && type != RECORD_AUXTRACE) {
			return record;
		} else if (!skip_payload(stream, record)) {
			return refuse(stream, "the trace data is cut short", error);
		}
	}
}

void stream_release(struct stream *stream)
{
	decompressor_free(stream->decompressor);
	free(stream->unpacked);
}
