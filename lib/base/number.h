/* Reading numbers, and arithmetic on counts that never wraps. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/text.h"
#include "base/uint128.h"

/* False on overflow. */
static inline bool append_digit(uint64_t *value, unsigned base, unsigned digit)
{
	return !__builtin_mul_overflow(*value, base, value) &&
	       !__builtin_add_overflow(*value, digit, value);
}

/* These read at *cursor and move it. They fail, moving nothing, on no digit or on overflow. */
static inline bool scan_decimal(const char **cursor, uint64_t *value)
{
	const char *at = *cursor;
	uint64_t result = 0;

	if (!is_digit(*at))
		return false;
	for (; is_digit(*at); at++)
		if (!append_digit(&result, 10, (unsigned)(*at - '0')))
			return false;
	*cursor = at;
	*value = result;
	return true;
}

/* Hexadecimal digits, without a 0x prefix. */
bool scan_hex(const char **cursor, uint64_t *value);
/* A number such as 4, .25 or 1e-3, times 10^decimals, rounded; but never from non-zero to 0. */
bool scan_fixed(const char **cursor, unsigned decimals, uint64_t *value);

/* The inverse of scan_fixed, without trailing zeros. At most 19 decimals. */
void buffer_add_fixed(struct buffer *buffer, uint64_t value, unsigned decimals);

/* An unsigned integer of 1 to 8 bytes. */
static inline uint64_t load_word(const unsigned char *bytes, size_t size, bool big_endian)
{
	uint64_t value = 0;

	for (size_t i = 0; i < size; i++)
		value = value << 8 | bytes[big_endian ? i : size - 1 - i];
	return value;
}

/* The result of a count that overflowed: UINT64_MAX. It warns, but once for each diag_handler. */
uint64_t count_saturate(void);

static inline uint64_t count_add(uint64_t a, uint64_t b)
{
	return a + b < a ? count_saturate() : a + b;
}

#endif
