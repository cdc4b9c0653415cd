#include "link/string-list.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

void words_take(struct words *words, char *word)
{
	GROW(words->items, words->capacity, words->count + 2);
	words->items[words->count++] = word;
	words->items[words->count] = NULL;
}

void words_add(struct words *words, const char *word)
{
	words_take(words, xstrdup(word));
}

void words_append(struct words *words, const struct words *more)
{
	for (size_t i = 0; i < more->count; i++)
		words_add(words, more->items[i]);
}

void words_split(struct words *words, const char *text, const char *separators)
{
	while (text && *(text += strspn(text, separators))) {
		const size_t length = strcspn(text, separators);

		words_take(words, xstrndup(text, length));
		text += length;
	}
}

static int compare_words(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

void words_sort(struct words *words)
{
	sort(words->items, words->count, sizeof *words->items, compare_words);
}

bool words_has(const struct words *words, const char *word)
{
	return words->count &&
	       bsearch(&word, words->items, words->count, sizeof *words->items, compare_words);
}

void words_release(struct words *words)
{
	for (size_t i = 0; i < words->count; i++)
		free(words->items[i]);
	free(words->items);
	*words = (struct words){0};
}
