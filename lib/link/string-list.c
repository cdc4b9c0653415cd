#include "link/string-list.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

void string_list_take(struct string_list *words, char *word)
{
	GROW(words->items, words->capacity, words->count + 2);
	words->items[words->count++] = word;
	words->items[words->count] = NULL;
}

void string_list_add(struct string_list *words, const char *word)
{
	string_list_take(words, xstrdup(word));
}

void string_list_append(struct string_list *words, const struct string_list *more)
{
	for (size_t i = 0; i < more->count; i++)
		string_list_add(words, more->items[i]);
}

void string_list_split(struct string_list *words, const char *text, const char *separators)
{
	while (text && *(text += strspn(text, separators))) {
		const size_t length = strcspn(text, separators);

		string_list_take(words, xstrndup(text, length));
		text += length;
	}
}

static int compare_words(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

void string_list_sort(struct string_list *words)
{
	sort_array(words->items, words->count, sizeof *words->items, compare_words);
}

bool string_list_has(const struct string_list *words, const char *word)
{
	return words->count &&
	       bsearch(&word, words->items, words->count, sizeof *words->items, compare_words);
}

void string_list_release(struct string_list *words)
{
	for (size_t i = 0; i < words->count; i++)
		free(words->items[i]);
	free(words->items);
	*words = (struct string_list){0};
}
