/* Interned strings, numbered from 0. Starts zeroed; a text lasts until names_release. */
#ifndef BASE_NAMES_H
#define BASE_NAMES_H

#include <string.h>

#include "base/hash-index.h"

typedef uint32_t name_id;

struct name {
	const char *text; /* NUL-terminated */
	size_t length;
};

struct names {
	struct name *entries;
	size_t count, capacity;
	struct index index;
	struct name_block *blocks;
};

name_id names_intern(struct names *names, const char *text, size_t length);
/* NONE if absent. */
name_id names_find(const struct names *names, const char *text, size_t length);
/*
 * Guesses the ids of up to PREFETCH_BATCH texts, and prefetches those names. A guess may be NONE or
 * wrong, so check it with names_is.
 */
void names_guess(const struct names *names, const struct name *texts, size_t count,
		 name_id *guesses);
void names_release(struct names *names);

static inline const char *names_text(const struct names *names, name_id name)
{
	return names->entries[name].text;
}

static inline bool names_is(const struct names *names, name_id name, const char *text,
			    size_t length)
{
	return names->entries[name].length == length &&
	       memcmp(names->entries[name].text, text, length) == 0;
}

/* Bytewise, as strcmp. */
int names_compare(const struct names *names, name_id a, name_id b);

/* An array from names to positions, in which anything unset is NONE. Starts zeroed. */
struct by_name {
	uint32_t *positions;
	size_t capacity;
};

static inline uint32_t by_name_get(const struct by_name *table, name_id name)
{
	return name < table->capacity ? table->positions[name] : NONE;
}

void by_name_grow(struct by_name *table, name_id name);

static inline void by_name_set(struct by_name *table, name_id name, size_t position)
{
	if (name >= table->capacity)
		by_name_grow(table, name);
	table->positions[name] = (uint32_t)position;
}

void by_name_release(struct by_name *table);

#endif
