/* Looking up a profile in git takes two to four runs of git, which only the first compile pays. */
#ifndef COMPILE_CACHED_LOOKUP_H
#define COMPILE_CACHED_LOOKUP_H

#include "database/lookup.h"

/* As lookup_lines, but the choice may be good only for reading the paths and for dependencies. */
bool cached_lookup_lines(struct choice *choice, const char *root, const char *profile,
			 struct string_list *paths, struct error *error);

#endif
