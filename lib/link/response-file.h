/* Response files: an argument @FILE stands for the words in FILE, quoted as GNU tools do. */
#ifndef LINK_RESPONSE_FILE_H
#define LINK_RESPONSE_FILE_H

#include <stdio.h>

#include "base/diag.h"
#include "base/string-list.h"

/* Starts zeroed. */
struct expansion {
	struct string_list words;
	size_t files, bytes; /* read so far */
};

/*
 * Adds an argument, or the words that it stands for. As in the linkers, one whose file cannot be
 * read stays as it is. Fails only at the limits, which files that include themselves reach.
 */
bool response_expand(struct expansion *expansion, const char *argument, struct error *error);

void response_parse(struct string_list *words, const char *text);
void response_write(const struct string_list *words, FILE *stream);

#endif
