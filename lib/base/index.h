/*
 * The one hash table: it finds positions in an array that its owner keeps. Hashes are keyed
 * afresh in each process, so that no input can be made to collide; nothing iterates over one.
 *
 *	struct probe probe = index_probe(&index, hash);
 *	for (uint32_t at; index_next(&index, &probe, &at);)
 *		if (matches(array[at]))
 *			return at;
 *	index_insert(&index, &probe, count++);
 */
#ifndef BASE_INDEX_H
#define BASE_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* No position, name, frame or node. */
#define NONE UINT32_MAX

struct slot {
	uint32_t hash;
	uint32_t entry; /* the position plus 1; 0 when the slot is free */
};

/* Starts zeroed. */
struct index {
	struct slot *slots;
	size_t size, count;
};

struct probe {
	size_t slot;
	uint32_t hash;
};

uint32_t hash_bytes(const void *bytes, size_t length);
uint32_t hash_pair(uint64_t a, uint64_t b);

static inline struct probe index_probe(const struct index *index, uint32_t hash)
{
	return (struct probe){hash & (index->size - 1), hash};
}

static inline bool index_next(const struct index *index, struct probe *probe, uint32_t *position)
{
	if (!index->slots)
		return false;
	for (struct slot slot; (slot = index->slots[probe->slot]).entry;) {
		probe->slot = (probe->slot + 1) & (index->size - 1);
		if (slot.hash == probe->hash) {
			*position = slot.entry - 1;
			return true;
		}
	}
	return false;
}

/* The probe has run to its end. Returns the position. */
uint32_t index_insert(struct index *index, const struct probe *probe, size_t position);
void index_reset(struct index *index);
void index_release(struct index *index);

#endif
