/* The profiles that pprof reads: its protobuf, and the CPU profiles of gperftools. */
#ifndef IMPORT_PPROF_PPROF_H
#define IMPORT_PPROF_PPROF_H

#include "base/input.h"
#include "profile/profile.h"

struct pprof_options {
	const char *binary, *event; /* the arguments of those options, or NULL */
	bool no_lines;
};

/* Makes the profile of one binary, in an empty profile. */
bool pprof_convert(const struct pprof_options *options, struct input *input,
		   struct profile *profile, struct error *error);

#endif
