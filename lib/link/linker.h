/* The real linker: where it is, which it is, and how it is told an order. */
#ifndef LINK_LINKER_H
#define LINK_LINKER_H

#include "link/command-line.h"
#include "order/linker-formats.h"

/*
 * The program that a compiler would have run by this name, had prof-ld not stood in its place.
 * The user's choice, if not NULL, comes first. The caller frees it.
 */
char *linker_find(const char *name, const char *chosen, struct error *error);

/* Asks the linker for its version. Fails if it is one that cannot follow an order. */
bool linker_format(const char *linker, const struct link_line *line, enum order_format *format,
		   struct error *error);
/* The same, given its answer. */
bool linker_format_of_banner(const char *banner, enum order_format *format);

void linker_add_order(struct string_list *arguments, enum order_format format, const char *file);

#endif
