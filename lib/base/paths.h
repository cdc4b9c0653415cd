/* Small questions to the file system. Symbolic links are followed. */
#ifndef BASE_PATHS_H
#define BASE_PATHS_H

#include <stdio.h>

#include "base/buffer.h"
#include "base/diag.h"

#define OWN_PROGRAM "/proc/self/exe"

bool is_regular_file(const char *path);
/* Whether DIRECTORY/NAME exists. */
bool directory_has(const char *directory, const char *name);
/* Replaces the buffer's text with the very bytes of a regular file. Sets errno on failure. */
bool file_read(const char *path, struct buffer *contents);
/* A nameless file in TMPDIR, for writing and reading. */
FILE *temporary_file(struct error *error);
/* For the caller to free. The file need not exist. */
char *absolute_path(const char *path);

/*
 * One of our own directories, for the caller to free. It is PREFIX/relative, where this program is
 * in PREFIX/bin, if that has the member: so a build tree or a moved prefix uses its own files.
 */
char *installed_directory(const char *relative, const char *member, const char *installed);
/* A file of share/profiledb, found likewise. */
char *installed_data_path(const char *name);

#endif
