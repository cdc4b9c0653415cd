/* gzip and zstd streams, of any number of members. */
#ifndef BASE_DECOMPRESS_H
#define BASE_DECOMPRESS_H

#include <stdbool.h>
#include <stddef.h>

struct decompressor;

/* Bytes still to be read, or room still to be filled. */
struct span {
	unsigned char *bytes;
	size_t length;
};

/* NULL unless these first bytes of a stream, 4 if it has them, are gzip's or zstd's. */
struct decompressor *decompressor_new(const void *start, size_t length);
/* Advances both spans as far as it can. Returns NULL, or what is wrong with the data. */
const char *decompressor_run(struct decompressor *decompressor, struct span *from, struct span *to);
/* Whether the stream may end here. */
bool decompressor_at_boundary(const struct decompressor *decompressor);
void decompressor_free(struct decompressor *decompressor);

#endif
