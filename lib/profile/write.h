/* Writing the common format, in the order that llvm-profdata would. */
#ifndef PROFILE_WRITE_H
#define PROFILE_WRITE_H

#include <stdio.h>

#include "profile/profile.h"

void profile_write(const struct profile *profile, FILE *stream);
/* Refuses a profile with no function, as LLVM would. */
bool profile_check_writable(const struct profile *profile, struct error *error);
/* Calls profile_check_writable, and writes to a path as output_open takes it. */
bool profile_save(const struct profile *profile, const char *path, struct error *error);

#endif
