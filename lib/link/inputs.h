/* The files that a link reads. */
#ifndef LINK_INPUTS_H
#define LINK_INPUTS_H

#include "link/command-line.h"

/*
 * Lists the files that some of the line's inputs name outright, that -l finds through -L, or that a
 * script among them names: in order, and each once.
 * False if a library is in none of the -L directories.
 */
bool inputs_list(const struct link_line *line, const struct string_list *inputs,
		 struct string_list *files);

/*
 * Fails if an order would override a script among these files, or if the link could not be made
 * a second time, as it must be if the ordered link fails.
 */
bool inputs_allow_order(const struct link_line *line, const struct string_list *files,
			struct error *error);

#endif
