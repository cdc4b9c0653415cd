/* The binary format that GCC's -fauto-profile reads. */
#ifndef COMPILE_GCC_AUTOFDO_H
#define COMPILE_GCC_AUTOFDO_H

#include <stdio.h>

#include "compile/flags.h"
#include "profile/profile.h"

/*
 * The profile has costs and calls only, no discriminators, offsets of 16 bits and counts of 32.
 * Without cutoffs, version 3 makes GCC take all that ran for hot.
 */
void gcc_autofdo_write(const struct profile *profile, const struct dialect *dialect, bool cutoffs,
		       FILE *stream);

#endif
