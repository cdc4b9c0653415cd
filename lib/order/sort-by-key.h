/* Sorts numbers by a key. Fetching each key once saves a cache miss in every comparison. */
#ifndef ORDER_SORT_BY_KEY_H
#define ORDER_SORT_BY_KEY_H

#include <stddef.h>
#include <stdint.h>

/* The least key first; among equal keys, the least number. */
void sort_by_key(uint32_t *numbers, size_t count,
		 double (*key_of)(const void *context, uint32_t number), const void *context);

#endif
