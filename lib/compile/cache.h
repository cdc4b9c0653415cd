/* What one compile of a build works out for the others: files in a private directory, by key. */
#ifndef COMPILE_CACHE_H
#define COMPILE_CACHE_H

#include <stdio.h>

#include "base/buffer.h"

/* Adds to a key what changes whenever the file does. */
void cache_key_add_file(struct buffer *key, const char *path);
/* A hash that is the same in every process, in hex, for the caller to free. */
char *cache_digest(const struct buffer *bytes);

/* Writes an entry. Fails only if trying again might succeed. */
typedef bool cache_filler(void *context, FILE *entry, struct error *error);

/*
 * A descriptor of the entry, or -1. Of several processes that miss at once, one fills it while the
 * others wait. Where there can be no cache, the entry is filled in memory.
 */
int cache_open(const struct buffer *key, cache_filler *fill, void *context, struct error *error);
/* Replaces the buffer's text with an entry's bytes. */
bool cache_read(int entry, struct buffer *contents);

#endif
