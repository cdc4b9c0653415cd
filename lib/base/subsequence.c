/* The algorithm is patience sorting. */
#include "base/subsequence.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/binary-search.h"

uint32_t *subsequence_longest(const uint32_t *keys, size_t stride, size_t count, size_t *length)
{
	/* For each length, the least key that ends such a subsequence, and that key's position. */
	uint64_t *least = xcalloc(count, sizeof *least);
	uint32_t *ends = xcalloc(count, sizeof *ends), *previous = xcalloc(count, sizeof *previous);

	*length = 0;
	for (uint32_t i = 0; i < count; i++) {
		const uint32_t key = *(const uint32_t *)((const char *)keys + i * stride);
		const size_t before = search_up_to(least, *length, sizeof *least, 0, key);

		previous[i] = before ? ends[before - 1] : 0;
		least[before] = key;
		ends[before] = i;
		*length += before == *length;
	}
	for (size_t i = *length; i > 1; i--)
		ends[i - 2] = previous[ends[i - 1]];
	free(previous);
	free(least);
	return ends;
}
