/* The files that a link reads. */
#ifndef LINK_INPUTS_H
#define LINK_INPUTS_H

#include "link/command-line.h"

/* Lists those that are named outright or that -l finds through -L: in order, and each once. */
void inputs_list(const struct link_line *line, struct string_list *files);

/*
 * Fails if an order would override a script among these files, or if the link could not be made
 * a second time, as it must be if the ordered link fails.
 */
bool inputs_allow_order(const struct link_line *line, const struct string_list *files,
			struct error *error);

#endif
