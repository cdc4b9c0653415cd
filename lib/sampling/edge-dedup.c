#include "sampling/edge-dedup.h"

#include "base/alloc.h"

uint32_t stamps_find(struct stamps *stamps, struct map *edges, uint64_t from, uint64_t to)
{
	const size_t known = edges->count;
	const char *value = (const char *)map_at(edges, from, to);

	GROW(stamps->last, stamps->capacity, edges->count);
	if (edges->count > known)
		stamps->last[known] = 0;
	return (uint32_t)((size_t)(value - (const char *)edges->entries) / sizeof *edges->entries);
}
