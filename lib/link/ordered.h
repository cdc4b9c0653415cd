/* Linking in the order of a profile, a second time where its names must be matched. */
#ifndef LINK_ORDERED_H
#define LINK_ORDERED_H

#include "link/line.h"
#include "link/lookup.h"
#include "link/objects.h"
#include "link/runner.h"

/* One link. The members after the settings start zeroed. */
struct link {
	struct settings settings;
	struct link_line line;
	struct choice choice;
	struct runner runner;
	struct object_survey objects;
	size_t ordered; /* the number of functions in the order */
	bool matched;	/* to a first link */
	bool stale;	/* after a failure: the profile is not one of this binary */
	bool refused;	/* after a failure: the linker failed, perhaps through no fault of ours */
};

/*
 * Links by the chosen profile, leaving the linker's messages held in the runner. After a failure
 * the output is not to be used.
 */
bool link_ordered(struct link *link, struct error *error);

#endif
