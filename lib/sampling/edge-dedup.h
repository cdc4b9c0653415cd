/* Lets a stack add to an edge only once, however deep it recurses. */
#ifndef SAMPLING_EDGE_DEDUP_H
#define SAMPLING_EDGE_DEDUP_H

#include "base/alloc.h"
#include "base/number.h"
#include "base/pair-map.h"

/* For each entry of a map of edges, the last stack that added to it. Release with free(last). */
struct edge_dedup {
	uint64_t *last;
	size_t capacity;
};

/* The position of an edge among the map's entries, where it is added if it is new. */
static inline uint32_t edge_dedup_find(struct edge_dedup *dedup, struct map *edges, uint64_t from,
				       uint64_t to)
{
	const size_t known = edges->count;
	const char *value = (const char *)map_at(edges, from, to);

	GROW(dedup->last, dedup->capacity, edges->count);
	if (edges->count > known)
		dedup->last[known] = 0;
	return (uint32_t)((size_t)(value - (const char *)edges->entries) / sizeof *edges->entries);
}

/* Stacks are numbered from 1. */
static inline void edge_dedup_add(struct edge_dedup *dedup, struct map *edges, uint32_t edge,
				  uint64_t weight, uint64_t stack)
{
	if (dedup->last[edge] != stack)
		edges->entries[edge].value = count_add(edges->entries[edge].value, weight);
	dedup->last[edge] = stack;
}

#endif
