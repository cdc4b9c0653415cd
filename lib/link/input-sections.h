/* Where a profile's functions lie in a link's objects, and so whether they can move. */
#ifndef LINK_INPUT_SECTIONS_H
#define LINK_INPUT_SECTIONS_H

#include "link/contiguous-code.h"
#include "order/linker-formats.h"

#define LARGE_SECTION_PREFIX ".ltext."

/* Starts zeroed. */
struct section_scan {
	size_t movable;	       /* the profile's functions that have a section to themselves */
	size_t stuck;	       /* and those that do not */
	bool telling;	       /* one of them is not main */
	bool deferred;	       /* under LTO some of the code is yet to be generated */
	bool large;	       /* some code is in .ltext.NAME, as in the large code model */
	char *example;	       /* a file with a stuck function, or NULL */
	struct names solitary; /* for struct order */
	struct names sharing;  /* every function that lacks a section to itself */
	struct contiguous_code ranges;
};

/* Looks into objects and archives. The files must outlast the survey. */
void input_sections_scan(struct section_scan *found, const struct string_list *files,
			 const struct graph *graph, enum order_format format);
void objects_release(struct section_scan *found);
bool objects_lack_function_sections(const struct section_scan *found);

#endif
