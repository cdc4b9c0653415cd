/* A map from a pair of integers to an integer. Starts zeroed. */
#ifndef BASE_PAIR_MAP_H
#define BASE_PAIR_MAP_H

#include "base/hash-index.h"

struct map_entry {
	uint64_t a, b, value;
};

struct map {
	struct map_entry *entries; /* in the order of insertion */
	size_t count, capacity;
	struct index index;
};

/* The value, inserted as 0 if it is new. A pointer to a value lasts until the next insertion. */
uint64_t *map_at(struct map *map, uint64_t a, uint64_t b);
/* NULL if absent. */
uint64_t *map_find(const struct map *map, uint64_t a, uint64_t b);
/* Adds to the value, saturating. */
void map_add(struct map *map, uint64_t a, uint64_t b, uint64_t count);
void map_reset(struct map *map);
void map_release(struct map *map);

#endif
