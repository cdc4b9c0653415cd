/* A list of strings that owns them. Starts zeroed; once it has any, items ends with NULL. */
#ifndef LINK_STRING_LIST_H
#define LINK_STRING_LIST_H

#include <stdbool.h>
#include <stddef.h>

struct words {
	char **items;
	size_t count, capacity;
};

void words_add(struct words *words, const char *word);
/* Adds a word that came from malloc, and frees it in the end. */
void words_take(struct words *words, char *word);
void words_append(struct words *words, const struct words *more);
/* Adds the pieces of text, which may be NULL, that lie between separators and are not empty. */
void words_split(struct words *words, const char *text, const char *separators);
/* Bytewise. */
void words_sort(struct words *words);
/* The words are sorted. */
bool words_has(const struct words *words, const char *word);
void words_release(struct words *words);

#endif
