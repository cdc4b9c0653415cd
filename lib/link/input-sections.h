/* Where a profile's functions lie in a link's objects, and so whether they can move. */
#ifndef LINK_INPUT_SECTIONS_H
#define LINK_INPUT_SECTIONS_H

#include "link/contiguous-code.h"
#include "link/coverage.h"
#include "order/linker-formats.h"

#define LARGE_SECTION_PREFIX ".ltext."

/* Starts zeroed. */
struct input_sections {
	size_t movable;		/* the profile's functions that have a section to themselves */
	size_t immovable;	/* and those that do not */
	bool deferred;		/* under LTO some of the code is yet to be generated */
	bool large;		/* some code is in .ltext.NAME, as in the large code model */
	char *example;		/* a file with an immovable function, or NULL */
	struct names solitary;	/* functions whose only section is .text.NAME */
	struct names scattered; /* functions that have a section of another name */
	struct names sharing;	/* every function that lacks a section to itself */
	struct contiguous_code ranges;
};

/*
 * Looks into objects and archives. The files must outlast the result. Unless presence is NULL, it
 * starts zeroed and is set for each of the graph's nodes, and the solitary ones among those are
 * found.
 */
void input_sections_scan(struct input_sections *found, const struct string_list *files,
			 const struct graph *graph, enum order_format format,
			 struct presence *presence);
/* Extends the solitary functions to an order's, all of which are known to be in the files. */
void input_sections_add_solitary(struct input_sections *found, const struct order *order);
void input_sections_release(struct input_sections *found);
/* Whether so few functions have their own section that -ffunction-sections was not used. */
bool input_sections_are_shared(const struct input_sections *found);

#endif
