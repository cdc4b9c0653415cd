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
#ifndef BASE_HASH_INDEX_H
#define BASE_HASH_INDEX_H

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

/* Random, and the same throughout a process. */
uint64_t hash_key(void);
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

/* A batch of lookups is large enough to overlap their cache misses, and fits the L1 cache. */
enum {
	PREFETCH_BATCH = 64
};

/*
 * Starts loading the slots and the elements of the array that probes for these hashes will read.
 * A large merge otherwise spends most of its time on one cache miss after another. Leaves in
 * place of each hash its likely position, or NONE.
 */
void index_prefetch(const struct index *index, uint32_t *hashes, size_t count, const void *array,
		    size_t element_size);

/* How many iterations ahead a loop prefetches. */
enum {
	PREFETCH_DISTANCE = 12
};

/* Starts loading an object of up to 128 bytes. */
#define PREFETCH(object)                                                                           \
	(__builtin_prefetch(object),                                                               \
	 __builtin_prefetch((const char *)(object) + sizeof *(object) / 2),                        \
	 __builtin_prefetch((const char *)((object) + 1) - 1))

/* Adds a position, after index_next has returned false for the probe. Returns the position. */
uint32_t index_insert(struct index *index, const struct probe *probe, size_t position);
void index_reset(struct index *index);
void index_release(struct index *index);

#endif
