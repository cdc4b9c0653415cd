/*
 * Which of its inputs a linker will keep: the members that it takes from archives, the definition
 * of each symbol, and the sections that survive --gc-sections. In doubt, more is kept.
 */
#ifndef LINK_SYMBOL_RESOLUTION_H
#define LINK_SYMBOL_RESOLUTION_H

#include "link/command-line.h"
#include "link/input-objects.h"

struct resolution {
	const struct input_objects *objects;
	uint32_t *definitions; /* for each name, a global symbol or NONE */
	bool *kept;	       /* for each section */
};

/* The files are the link's; its shared libraries are read from them. */
void resolution_init(struct resolution *resolution, const struct input_objects *objects,
		     const struct link_line *line, const struct string_list *files);
/* The symbol that defines this one, which may be itself; or NULL. */
const struct input_symbol *resolution_find(const struct resolution *resolution, size_t symbol);
void resolution_release(struct resolution *resolution);

#endif
