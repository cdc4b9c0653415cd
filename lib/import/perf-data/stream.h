/* The records of a perf.data file or pipe, one by one, with those of perf record -z unpacked. */
#ifndef IMPORT_PERF_DATA_STREAM_H
#define IMPORT_PERF_DATA_STREAM_H

#include "base/decompress.h"
#include "base/input.h"

/* perf's own types of record, which follow the kernel's. */
enum {
	RECORD_ATTR = 64,
	RECORD_TRACING_DATA = 66,
	RECORD_BUILD_ID = 67,
	RECORD_FINISHED_ROUND = 68,
	RECORD_AUXTRACE = 71,
	RECORD_EVENT_UPDATE = 78,
	RECORD_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED_PADDED = 83,
};

enum {
	RECORD_HEADER_BYTES = 8
};

/* Starts zeroed, but for the first three. */
struct stream {
	struct input *input; /* borrowed */
	uint64_t end; /* the offset where the records stop; UINT64_MAX for the end of the input */
	bool swapped;

	uint64_t offset; /* of the last record, or of the one that it was packed in */
	uint64_t time;	 /* the reader's note of how far the records have got */
	struct decompressor *decompressor;
	struct span packed;
	unsigned char *unpacked;
	size_t unpacked_start, unpacked_end;
	uint64_t unpacked_total;
	bool may_unpack_more;
};

/* A whole record that lasts until the next call. NULL at the end, or with the error set. */
const unsigned char *stream_next(struct stream *stream, struct error *error);
void stream_release(struct stream *stream);

/* Fails, naming the offset of the last record. */
#define stream_fail(stream, cause, error)                                                          \
	input_fail_at((stream)->input, (stream)->offset, error, "%s", cause)

#endif
