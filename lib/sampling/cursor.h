/* Reading the fields of a record in turn. Past the end it gives zeros, and remembers that. */
#ifndef SAMPLING_CURSOR_H
#define SAMPLING_CURSOR_H

#include "sampling/event.h"

struct cursor {
	const unsigned char *bytes;
	size_t at, size;
	bool swapped, overrun;
};

/* Passes over count items and returns them; NULL if there are fewer. */
static inline const unsigned char *cursor_take(struct cursor *cursor, uint64_t count, size_t size)
{
	const size_t at = cursor->at;

	if (cursor->overrun || count > (cursor->size - at) / size) {
		cursor->overrun = true;
		return NULL;
	}
	cursor->at += (size_t)count * size;
	return cursor->bytes + at;
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
	const unsigned char *bytes = cursor_take(cursor, 1, 8);

	return bytes ? load_u64(bytes, cursor->swapped) : 0;
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
	const unsigned char *bytes = cursor_take(cursor, 1, 4);

	return bytes ? load_u32(bytes, cursor->swapped) : 0;
}

/* Passes over a string and its NUL; NULL if it has none. */
static inline const char *cursor_string(struct cursor *cursor)
{
	const size_t length =
		strnlen((const char *)cursor->bytes + cursor->at, cursor->size - cursor->at);

	return (const char *)cursor_take(cursor, length + 1, 1);
}

#endif
