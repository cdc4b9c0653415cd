/* The settings of policy.json. profiledb(5) describes each. */
#ifndef DATABASE_POLICY_H
#define DATABASE_POLICY_H

#include <stdio.h>

#include "base/input.h"

enum {
	DATABASE_FORMAT = 1
};

struct policy {
	uint64_t format;
	uint64_t max_weight, max_submitter_weight; /* in thousandths */
	uint64_t max_profile_bytes, max_profile_graph, max_metadata_bytes, max_push_submissions;
	uint64_t max_consensus_functions, max_consensus_edges, max_consensus_bytes;
	uint64_t max_age_days, keep_newest;
};

/* Settings that the input leaves out get their defaults. */
bool policy_read(struct policy *policy, struct input *input, struct error *error);
/* "NAME VALUE" lines. */
void policy_print(const struct policy *policy, FILE *stream);

#endif
