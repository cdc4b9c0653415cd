/* The sum of any number of gmon.out files from one binary. */
#ifndef IMPORT_GMON_GMON_H
#define IMPORT_GMON_GMON_H

#include "base/input.h"
#include "import/common/address-counts.h"

/* Starts zeroed, but for the binary. */
struct gmon_sum {
	const struct binary *binary;
	struct address_counts counts;
	size_t files;
	char *first_name;
	/* All the files agree on these. */
	char *unit;
	uint32_t rate;
	bool sampled_arcs;
};

/*
 * The binary that eu-stackprof's sidecar files name, for the caller to free. NULL without an error
 * if the path is not that of a gmon file at all.
 */
char *gmon_find_binary(const char *path, struct error *error);

/* Looks for sidecar files beside path, unless that is NULL. */
bool gmon_add(struct gmon_sum *sum, struct input *input, const char *path, struct error *error);
/* Fails if there was neither a tick nor a call in any function. */
bool gmon_to_profile(const struct gmon_sum *sum, bool lines, struct profile *profile,
		     struct error *error);
void gmon_sum_release(struct gmon_sum *sum);

#endif
