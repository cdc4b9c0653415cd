/* What the shell part of profiledb(1) learnt from git about paths: lines of PATH<tab>TEXT. */
#ifndef DATABASE_ANNOTATIONS_H
#define DATABASE_ANNOTATIONS_H

#include "base/diag.h"
#include "base/names.h"

/* Starts zeroed. */
struct annotations {
	struct names strings;
	struct by_name texts; /* by path */
};

/* Of several lines for one path, the first counts. */
bool annotations_read(struct annotations *annotations, const char *file, struct error *error);
/* NULL if the path has none. */
const char *annotations_get(const struct annotations *annotations, const char *path);
void annotations_release(struct annotations *annotations);

#endif
