/* Small questions to the file system. Symbolic links are followed. */
#ifndef LINK_PATHS_H
#define LINK_PATHS_H

#include "base/buffer.h"

#define OWN_PROGRAM "/proc/self/exe"

bool is_regular_file(const char *path);
/* Whether DIRECTORY/NAME exists. */
bool directory_has(const char *directory, const char *name);
/* Replaces the buffer's text with the very bytes of a regular file. Sets errno on failure. */
bool file_read(const char *path, struct buffer *contents);
/* For the caller to free. The file need not exist. */
char *absolute_path(const char *path);
/* This copy or another. */
bool is_prof_ld(const char *path);

#endif
