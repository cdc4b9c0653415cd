/* Writing the common format, in the order that llvm-profdata would. */
#ifndef PROFILE_WRITE_H
#define PROFILE_WRITE_H

#include <stdio.h>

#include "base/group-by.h"
#include "profile/profile.h"

/* Groups the records by frame, and the frames by parent, with the functions as the last group. */
void profile_group(const struct profile *profile, struct groups *records, struct groups *children);
void profile_write(const struct profile *profile, FILE *stream);
/* Refuses a profile with no function, as LLVM would. */
bool profile_check_writable(const struct profile *profile, struct error *error);
/* Calls profile_check_writable, and writes to a path as output_open takes it. */
bool profile_save(const struct profile *profile, const char *path, struct error *error);
/*
 * The same in first-call order, with the values of first listed at the end. They differ in every
 * function of any two runs, which otherwise share long stretches of text for git's deltas.
 */
bool profile_save_compact(const struct profile *profile, const char *path, struct error *error);

#endif
