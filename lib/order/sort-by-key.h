/* Sorting indices by a key. Fetching each key once saves a cache miss in every comparison. */
#ifndef ORDER_SORT_BY_KEY_H
#define ORDER_SORT_BY_KEY_H

#include <stddef.h>
#include <stdint.h>

/* The least key first; among equal keys, the least index. */
void sort_by_key(uint32_t *indices, size_t count,
		 double (*key_of)(const void *context, uint32_t index), const void *context);

#endif
