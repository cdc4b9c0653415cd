/* Reading integers that may be unaligned, or in the other byte order than this machine's. */
#ifndef BASE_BYTE_ORDER_H
#define BASE_BYTE_ORDER_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t load_u64(const unsigned char *bytes, bool swapped)
{
	uint64_t value;

	memcpy(&value, bytes, sizeof value);
	return swapped ? __builtin_bswap64(value) : value;
}

static inline uint32_t load_u32(const unsigned char *bytes, bool swapped)
{
	uint32_t value;

	memcpy(&value, bytes, sizeof value);
	return swapped ? __builtin_bswap32(value) : value;
}

static inline uint16_t load_u16(const unsigned char *bytes, bool swapped)
{
	uint16_t value;

	memcpy(&value, bytes, sizeof value);
	return swapped ? __builtin_bswap16(value) : value;
}

#endif
