/* Call graphs in DOT: gprof2dot's, pprof's, sediment's and plain ones. */
#ifndef IMPORT_DOT_DOT_H
#define IMPORT_DOT_DOT_H

#include "base/input.h"
#include "profile/profile.h"

/* Makes the profile of one binary. binary is the argument of --binary, or NULL. */
bool dot_read(struct profile *profile, struct input *input, const char *binary,
	      struct error *error);

#endif
