#include "base/pair-map.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/number.h"

static inline uint64_t *search(const struct map *map, uint64_t a, uint64_t b, struct probe *probe)
{
	*probe = index_probe(&map->index, hash_pair(a, b));
	for (uint32_t at; index_next(&map->index, probe, &at);)
		if (map->entries[at].a == a && map->entries[at].b == b)
			return &map->entries[at].value;
	return NULL;
}

uint64_t *map_find(const struct map *map, uint64_t a, uint64_t b)
{
	struct probe probe;

	return search(map, a, b, &probe);
}

uint64_t *map_at(struct map *map, uint64_t a, uint64_t b)
{
	struct probe probe;
	uint64_t *value = search(map, a, b, &probe);

	if (value)
		return value;
	GROW(map->entries, map->capacity, map->count + 1);
	map->entries[map->count] = (struct map_entry){a, b, 0};
	return &map->entries[index_insert(&map->index, &probe, map->count++)].value;
}

void map_add(struct map *map, uint64_t a, uint64_t b, uint64_t count)
{
	uint64_t *value = map_at(map, a, b);

	*value = count_add(*value, count);
}

void map_reset(struct map *map)
{
	map->count = 0;
	index_reset(&map->index);
}

void map_release(struct map *map)
{
	free(map->entries);
	index_release(&map->index);
	*map = (struct map){0};
}
