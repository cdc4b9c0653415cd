/*
 * The names in PACKAGE-VERSION/BINARY/UUID/NAME.profdata. git prints a valid one unquoted, so
 * the shell can handle paths as lines.
 */
#ifndef DATABASE_PATH_H
#define DATABASE_PATH_H

#include "profile/meta.h"

/* In place of .profdata. Releases that would take its addresses for names skip such a file. */
#define UNRESOLVED_SUFFIX ".unresolved"

/* Each returns NULL, or what is wrong. */
const char *file_name_fault(const char *name);
/* PACKAGE-VERSION/BINARY, and with UUID if it is a submission's. */
const char *directory_fault(const char *path, bool of_submission);

/*
 * PACKAGE-VERSION/BINARY for a profile, for the caller to free. given is "", PACKAGE-VERSION or
 * both parts; the header supplies the rest. The error has no place.
 */
char *path_of_profile(const struct meta *meta, const char *given, struct error *error);
/* A random one, for the caller to free. */
char *uuid_new(struct error *error);

#endif
