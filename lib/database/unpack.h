/* Taking apart the joined output of `profiledb consensus --job`. */
#ifndef DATABASE_UNPACK_H
#define DATABASE_UNPACK_H

#include <stdio.h>

#include "base/input.h"

/*
 * Writes the files PREFIX.N.consensus.profdata and PREFIX.N.lines.profdata, and for each binary a
 * line to results: the first of those, or "-" if it has no consensus; PACKAGE-VERSION/BINARY; and
 * the commit that the jobs read, between tabs.
 */
bool unpack_results(struct input *input, const char *prefix, FILE *results, struct error *error);

#endif
