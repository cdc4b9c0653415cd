#include "base/hash-index.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/alloc.h"

static uint64_t key;

/* The priority runs this before a host program's constructors, which may use the library. */
__attribute__((constructor(101))) static void choose_key(void)
{
	const void *random = (const void *)getauxval(AT_RANDOM);

	key = random ? XXH3_64bits(random, 16) : (uintptr_t)&key;
}

uint64_t hash_key(void)
{
	return key;
}

uint32_t hash_bytes(const void *bytes, size_t length)
{
	return (uint32_t)XXH3_64bits_withSeed(bytes, length, key);
}

uint32_t hash_pair(uint64_t a, uint64_t b)
{
	const uint64_t pair[] = {a, b};

	return (uint32_t)XXH3_64bits_withSeed(pair, sizeof pair, key);
}

void index_prefetch(const struct index *index, uint32_t *hashes, size_t count, const void *array,
		    size_t element_size)
{
	for (size_t i = 0; i < count && index->slots; i++)
		__builtin_prefetch(&index->slots[index_probe(index, hashes[i]).slot]);
	for (size_t i = 0; i < count; i++) {
		struct probe probe = index_probe(index, hashes[i]);

		if (index_next(index, &probe, &hashes[i]))
			__builtin_prefetch((const char *)array + hashes[i] * element_size);
		else
			hashes[i] = NONE;
	}
}

static void place(struct index *index, struct slot slot)
{
	size_t at = slot.hash & (index->size - 1);

	while (index->slots[at].entry)
		at = (at + 1) & (index->size - 1);
	index->slots[at] = slot;
}

static void grow(struct index *index)
{
	const struct index old = *index;
	const size_t size = old.size ? old.size * 2 : 16;

	/* The table stays whole if this fails, since the recorder goes on using it. */
	index->slots = xcalloc(size, sizeof *index->slots);
	index->size = size;
	for (size_t i = 0; i < old.size; i++)
		if (old.slots[i].entry)
			place(index, old.slots[i]);
	free(old.slots);
}

uint32_t index_insert(struct index *index, const struct probe *probe, size_t position)
{
	const struct slot slot = {probe->hash, (uint32_t)position + 1};

	if (position >= NONE / 2)
		out_of_memory();
	if ((index->count + 1) * 2 > index->size) {
		grow(index);
		place(index, slot);
	} else {
		index->slots[probe->slot] = slot;
	}
	index->count++;
	return (uint32_t)position;
}

void index_reset(struct index *index)
{
	/* Clearing a large table for each of many small inputs would be quadratic. */
	if (index->count * 16 < index->size)
		index_release(index);
	else if (index->slots)
		memset(index->slots, 0, index->size * sizeof *index->slots);
	index->count = 0;
}

void index_release(struct index *index)
{
	free(index->slots);
	*index = (struct index){0};
}
