/* The make rules that --dependency-file writes. */
#ifndef LINK_DEPFILE_H
#define LINK_DEPFILE_H

#include "base/diag.h"

/*
 * Replaces each path in the scratch directory with the source. Scratch files are about to
 * vanish, which would make the output out of date for ever.
 */
bool depfile_replace(const char *path, const char *scratch, const char *source,
		     struct error *error);

#endif
