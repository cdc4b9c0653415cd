#include "base/string-list.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

void string_list_take(struct string_list *list, char *string)
{
	GROW(list->items, list->capacity, list->count + 2);
	list->items[list->count++] = string;
	list->items[list->count] = NULL;
}

void string_list_add(struct string_list *list, const char *string)
{
	string_list_take(list, xstrdup(string));
}

void string_list_append(struct string_list *list, const struct string_list *more)
{
	for (size_t i = 0; i < more->count; i++)
		string_list_add(list, more->items[i]);
}

void string_list_split(struct string_list *list, const char *text, const char *separators)
{
	while (text && *(text += strspn(text, separators))) {
		const size_t length = strcspn(text, separators);

		string_list_take(list, xstrndup(text, length));
		text += length;
	}
}

static int compare_words(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

void string_list_sort(struct string_list *list)
{
	sort_array(list->items, list->count, sizeof *list->items, compare_words);
}

bool string_list_has(const struct string_list *list, const char *string)
{
	return list->count &&
	       bsearch(&string, list->items, list->count, sizeof *list->items, compare_words);
}

void string_list_release(struct string_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i]);
	free(list->items);
	*list = (struct string_list){0};
}
