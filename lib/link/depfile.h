/* The make rules that a linker's --dependency-file or a compiler's -MD writes. */
#ifndef LINK_DEPFILE_H
#define LINK_DEPFILE_H

#include "base/diag.h"
#include "base/string-list.h"

/*
 * Replaces each path in the scratch directory with the source. Scratch files are about to
 * vanish, which would make the output out of date for ever.
 */
bool depfile_replace(const char *path, const char *scratch, const char *source,
		     struct error *error);
/*
 * Adds prerequisites to the first rule, if the file exists. Each gets an empty rule too, so that
 * make goes on when it has been removed.
 */
bool depfile_add(const char *path, const struct string_list *prerequisites, struct error *error);

#endif
