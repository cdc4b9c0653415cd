/* Folded stacks, as flame graph tools exchange them: "main;parse;lex 12". */
#ifndef IMPORT_FOLD_FOLD_H
#define IMPORT_FOLD_FOLD_H

#include "base/input.h"
#include "profile/profile.h"

/* Makes the profile of one binary. binary is the argument of --binary, or NULL. */
bool fold_read(struct profile *profile, struct input *input, const char *binary,
	       struct error *error);

#endif
