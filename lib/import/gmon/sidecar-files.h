/* What eu-stackprof leaves beside gmon.BUILDID.out: the same name with .json, and with .exe. */
#ifndef IMPORT_GMON_SIDECAR_FILES_H
#define IMPORT_GMON_SIDECAR_FILES_H

#include "base/diag.h"

/* Each is NULL if unknown. */
struct sidecars {
	char *build_id, *event;
	char *binary; /* a path that exists */
};

/* Finds nothing unless the path ends in .out. sidecars starts zeroed; release it afterwards. */
bool sidecars_read(struct sidecars *sidecars, const char *path, struct error *error);
void sidecars_release(struct sidecars *sidecars);

#endif
