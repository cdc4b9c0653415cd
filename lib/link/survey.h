/* How much of a profile is in a link's objects, and in its result. */
#ifndef LINK_SURVEY_H
#define LINK_SURVEY_H

#include "binary/binary.h"
#include "link/words.h"
#include "order/format.h"

/* Starts zeroed. */
struct object_survey {
	size_t movable;		/* the profile's functions that have a section to themselves */
	size_t stuck;		/* and those that do not */
	bool telling;		/* one of them is not main */
	bool deferred;		/* under LTO some of the code is yet to be generated */
	char *example;		/* a file with a stuck function, or NULL */
	struct names ungrouped; /* for struct order */
};

/* Looks into objects and archives, as far as an order in this format needs. */
void survey_objects(struct object_survey *survey, const struct words *files,
		    const struct graph *graph, enum order_format format);
void survey_release(struct object_survey *survey);
bool survey_lacks_function_sections(const struct object_survey *survey);

/* Of the functions that ran, leaving aside those that every program has. */
struct coverage {
	size_t found, total;
};

/* Those that the result has by the same names. */
struct coverage survey_names(const struct binary *result, const struct graph *graph);
/* Those that matching can follow into it, which is slower to find out. */
struct coverage survey_heirs(const struct binary *result, const struct graph *graph);

#endif
