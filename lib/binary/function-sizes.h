/* Copying the sizes of a binary's functions into a profile. */
#ifndef BINARY_FUNCTION_SIZES_H
#define BINARY_FUNCTION_SIZES_H

#include "binary/binary.h"
#include "profile/profile.h"

/* Sets the size of each function that the binary has; same-named statics add up. */
void profile_set_sizes(struct profile *profile, const struct binary *binary);

#endif
