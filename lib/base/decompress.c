#include "base/decompress.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/alloc.h"

struct decompressor {
	ZSTD_DStream *zstd; /* NULL for gzip */
	z_stream gzip;
	bool at_boundary;
};

struct decompressor *decompressor_new(const void *start, size_t length)
{
	const bool gzip = length >= 3 && memcmp(start, "\x1f\x8b\x08", 3) == 0;

	if (!gzip && (length < 4 || memcmp(start, "\x28\xb5\x2f\xfd", 4) != 0))
		return NULL;

	struct decompressor *decompressor = xcalloc(1, sizeof *decompressor);

	if (gzip ? inflateInit2(&decompressor->gzip, 16 + MAX_WBITS) != Z_OK
		 : !(decompressor->zstd = ZSTD_createDStream()))
		out_of_memory();
	return decompressor;
}

static void advance(struct span *span, size_t count)
{
	span->bytes += count;
	span->length -= count;
}

static uInt clamped(size_t length)
{
	return length < UINT_MAX ? (uInt)length : UINT_MAX;
}

static const char *run_gzip(struct decompressor *decompressor, struct span *from, struct span *to)
{
	z_stream *stream = &decompressor->gzip;

	if (decompressor->at_boundary) {
		/* Like gzip, pass over the zeros that pad a tape block. */
		while (from->length && !*from->bytes)
			advance(from, 1);
		if (!from->length)
			return NULL;
		inflateReset(stream);
	}
	stream->next_in = from->bytes;
	stream->avail_in = clamped(from->length);
	stream->next_out = to->bytes;
	stream->avail_out = clamped(to->length);

	const int result = inflate(stream, Z_NO_FLUSH);

	advance(from, (size_t)(stream->next_in - from->bytes));
	advance(to, (size_t)(stream->next_out - to->bytes));
	decompressor->at_boundary = result == Z_STREAM_END;
	if (result == Z_MEM_ERROR)
		out_of_memory();
	if (result == Z_OK || result == Z_STREAM_END || result == Z_BUF_ERROR)
		return NULL;
	return stream->msg ? stream->msg : zError(result);
}

static const char *run_zstd(struct decompressor *decompressor, struct span *from, struct span *to)
{
	ZSTD_inBuffer in = {from->bytes, from->length, 0};
	ZSTD_outBuffer out = {to->bytes, to->length, 0};
	const size_t result = ZSTD_decompressStream(decompressor->zstd, &out, &in);

	if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
		out_of_memory();
	if (ZSTD_isError(result))
		return ZSTD_getErrorName(result);
	advance(from, in.pos);
	advance(to, out.pos);
	if (in.pos || out.pos)
		decompressor->at_boundary = result == 0;
	return NULL;
}

const char *decompressor_run(struct decompressor *decompressor, struct span *from, struct span *to)
{
	return (decompressor->zstd ? run_zstd : run_gzip)(decompressor, from, to);
}

bool decompressor_at_boundary(const struct decompressor *decompressor)
{
	return decompressor->at_boundary;
}

void decompressor_free(struct decompressor *decompressor)
{
	if (!decompressor)
		return;
	if (decompressor->zstd)
		ZSTD_freeDStream(decompressor->zstd);
	else
		inflateEnd(&decompressor->gzip);
	free(decompressor);
}
