/* Lets a stack add to an edge only once, however deep it recurses. */
#ifndef SAMPLING_EDGE_DEDUP_H
#define SAMPLING_EDGE_DEDUP_H

#include "base/number.h"
#include "base/pair-map.h"

/* For each entry of a map of edges, the last stack that added to it. Release with free(last). */
struct stamps {
	uint64_t *last;
	size_t capacity;
};

/* The position of an edge among the map's entries, where it is added if it is new. */
uint32_t stamps_find(struct stamps *stamps, struct map *edges, uint64_t from, uint64_t to);

/* Each stack has a stamp of its own that is not 0. */
static inline void stamps_add(struct stamps *stamps, struct map *edges, uint32_t edge,
			      uint64_t weight, uint64_t stamp)
{
	if (stamps->last[edge] != stamp)
		edges->entries[edge].value = count_add(edges->entries[edge].value, weight);
	stamps->last[edge] = stamp;
}

#endif
