/* Binary search in an array that rises by a 64-bit key, such as an address. */
#ifndef BASE_BINARY_SEARCH_H
#define BASE_BINARY_SEARCH_H

#include <stddef.h>
#include <stdint.h>

/* Counts the elements whose key, key_offset bytes into each, is at most the one given. */
static inline size_t search_up_to(const void *array, size_t count, size_t size, size_t key_offset,
				  uint64_t key)
{
	size_t low = 0, high = count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;
		const void *found = (const char *)array + middle * size + key_offset;

		if (*(const uint64_t *)found <= key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* The same for an array of structures, by one of their members. */
#define SEARCH_UP_TO(array, count, member, key)                                                    \
	search_up_to(array, count, sizeof *(array), offsetof(__typeof__(*(array)), member), key)

#endif
