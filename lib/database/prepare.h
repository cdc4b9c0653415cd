/* Turning profiles into the files of new submissions. */
#ifndef DATABASE_PREPARE_H
#define DATABASE_PREPARE_H

#include "database/policy.h"

struct preparation {
	const struct policy *policy;
	const char *directory; /* gets N.profdata and N.json, counting from 1 */
	const char *given;     /* as path_of_profile takes it */
	const char *submitter; /* "" for none; NULL for the one in the header */
	FILE *manifest;	       /* gets N, the profile's stored path and its source, between tabs */
	size_t count;
};

/* Prepares every profile in a file. */
bool prepare_file(struct preparation *preparation, const char *path, struct error *error);

#endif
