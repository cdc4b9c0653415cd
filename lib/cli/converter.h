/* The main function of a converter that takes --binary, --output and one input. */
#ifndef CLI_CONVERTER_H
#define CLI_CONVERTER_H

#include "base/input.h"
#include "cli/cli.h"
#include "profile/profile.h"

/* binary is the argument of --binary, or NULL. */
typedef bool converter(struct profile *profile, struct input *input, const char *binary,
		       struct error *error);

/* Returns the exit status. */
int converter_main(const char *name, const char *summary, converter *convert, int argc,
		   char **argv);

#endif
