/* Finding files by build-id, whatever their names, under directories that the user gave. */
#ifndef BINARY_DEBUG_DIRECTORIES_H
#define BINARY_DEBUG_DIRECTORIES_H

#include <stdbool.h>

/* The build-id is in lower-case hex. */
bool file_has_build_id(const char *path, const char *build_id);

/*
 * Calls found with each file of that build-id, in a fixed order and perhaps twice, until it
 * returns true. The list of directories ends with NULL, and may be NULL.
 */
void debug_directories_search(const char *const *directories, const char *build_id,
			      bool (*found)(const char *path, void *context), void *context);

#endif
