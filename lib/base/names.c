#include "base/names.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

enum {
	FIRST_BLOCK_SIZE = 1024,
	LARGEST_BLOCK_SIZE = 256 * 1024
};

struct name_block {
	struct name_block *next;
	size_t used, size;
	char bytes[];
};

static const char *store(struct names *names, const char *text, size_t length)
{
	struct name_block *block = names->blocks;

	if (!block || block->size - block->used <= length) {
		size_t size = block ? block->size * 2 : FIRST_BLOCK_SIZE;

		size = (size < LARGEST_BLOCK_SIZE ? size : LARGEST_BLOCK_SIZE) + length;
		block = xmalloc(sizeof *block + size);
		*block = (struct name_block){.next = names->blocks, .size = size};
		names->blocks = block;
	}

	char *copy = memcpy(block->bytes + block->used, text, length);

	copy[length] = '\0';
	block->used += length + 1;
	return copy;
}

static inline name_id search(const struct names *names, const char *text, size_t length,
			     struct probe *probe)
{
	*probe = index_probe(&names->index, hash_bytes(text, length));
	for (name_id name; index_next(&names->index, probe, &name);)
		if (names_is(names, name, text, length))
			return name;
	return NONE;
}

name_id names_find(const struct names *names, const char *text, size_t length)
{
	struct probe probe;

	return search(names, text, length, &probe);
}

name_id names_intern(struct names *names, const char *text, size_t length)
{
	struct probe probe;
	const name_id name = search(names, text, length, &probe);

	if (name != NONE)
		return name;
	GROW(names->entries, names->capacity, names->count + 1);
	names->entries[names->count] = (struct name){store(names, text, length), length};
	return index_insert(&names->index, &probe, names->count++);
}

void names_guess(const struct names *names, const struct name *texts, size_t count,
		 name_id *guesses)
{
	for (size_t i = 0; i < count; i++)
		guesses[i] = hash_bytes(texts[i].text, texts[i].length);
	index_prefetch(&names->index, guesses, count, names->entries, sizeof *names->entries);
	for (size_t i = 0; i < count; i++) {
		if (guesses[i] == NONE)
			continue;

		const struct name *name = &names->entries[guesses[i]];

		__builtin_prefetch(name->text);
		__builtin_prefetch(name->text + name->length / 2);
		__builtin_prefetch(name->text + name->length);
	}
}

void names_release(struct names *names)
{
	for (struct name_block *block = names->blocks, *next; block; block = next) {
		next = block->next;
		free(block);
	}
	free(names->entries);
	index_release(&names->index);
	*names = (struct names){0};
}

int names_compare(const struct names *names, name_id a, name_id b)
{
	return a == b ? 0 : strcmp(names_text(names, a), names_text(names, b));
}

void by_name_grow(struct by_name *table, name_id name)
{
	size_t unset = table->capacity;

	GROW(table->positions, table->capacity, (size_t)name + 1);
	while (unset < table->capacity)
		table->positions[unset++] = NONE;
}

void by_name_release(struct by_name *table)
{
	free(table->positions);
	*table = (struct by_name){0};
}
