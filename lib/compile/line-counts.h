/*
 * The counts that a compiler is given: one for each source line of each source function, summed
 * over a package's binaries, and without any that would mislead.
 */
#ifndef COMPILE_LINE_COUNTS_H
#define COMPILE_LINE_COUNTS_H

#include <stdio.h>

#include "compile/flags.h"
#include "profile/profile.h"

struct line_counts {
	const struct dialect *dialect;
	bool stale;	   /* the profiles are of an earlier release than the source */
	bool zeros_proved; /* all that were added have block coverage, and are not stale */
	struct profile sum;
};

void line_counts_init(struct line_counts *counts, struct names *names,
		      const struct dialect *dialect, bool stale);
/*
 * Adds one binary's profile, which shares the names. Fails, adding nothing, if it would do harm.
 * The error has no place.
 */
bool line_counts_add(struct line_counts *counts, const struct profile *profile,
		     struct error *error);
/* Writes the sum in the dialect's format. Nothing can be added afterwards. */
void line_counts_write(struct line_counts *counts, FILE *stream);
void line_counts_release(struct line_counts *counts);

#endif
