/* A list of strings that owns them. Starts zeroed; once it has any, items ends with NULL. */
#ifndef BASE_STRING_LIST_H
#define BASE_STRING_LIST_H

#include <stdbool.h>
#include <stddef.h>

struct string_list {
	char **items;
	size_t count, capacity;
};

void string_list_add(struct string_list *list, const char *string);
/* Adds a string that came from malloc, and frees it in the end. */
void string_list_take(struct string_list *list, char *string);
void string_list_append(struct string_list *list, const struct string_list *more);
/* Adds the pieces of text, which may be NULL, that lie between separators and are not empty. */
void string_list_split(struct string_list *list, const char *text, const char *separators);
/* Bytewise. */
void string_list_sort(struct string_list *list);
/* The list is sorted. */
bool string_list_has(const struct string_list *list, const char *string);
void string_list_release(struct string_list *list);

#endif
