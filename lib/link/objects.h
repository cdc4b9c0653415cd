/* Where a profile's functions lie in a link's objects, and so whether they can move. */
#ifndef LINK_OBJECTS_H
#define LINK_OBJECTS_H

#include "link/words.h"
#include "order/format.h"

/* Starts zeroed. */
struct object_survey {
	size_t movable;	       /* the profile's functions that have a section to themselves */
	size_t stuck;	       /* and those that do not */
	bool telling;	       /* one of them is not main */
	bool deferred;	       /* under LTO some of the code is yet to be generated */
	char *example;	       /* a file with a stuck function, or NULL */
	struct names solitary; /* for struct order */
};

/* Looks into objects and archives, as far as an order in this format needs. */
void objects_survey(struct object_survey *survey, const struct words *files,
		    const struct graph *graph, enum order_format format);
void objects_release(struct object_survey *survey);
bool objects_lack_function_sections(const struct object_survey *survey);

#endif
