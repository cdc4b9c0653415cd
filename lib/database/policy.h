/* The settings of policy.json. profiledb(5) describes each. */
#ifndef DATABASE_POLICY_H
#define DATABASE_POLICY_H

#include <stdio.h>

#include "base/input.h"
#include "merge/voting.h"

enum {
	DATABASE_FORMAT = 1
};

struct policy {
	uint64_t format;
	struct voting_limits voting;
	uint64_t max_profile_bytes, max_profile_graph, max_metadata_bytes, max_push_submissions;
	uint64_t max_age_days, keep_newest, compact_profiles;
};

/* Settings that the input leaves out get their defaults. */
bool policy_read(struct policy *policy, struct input *input, struct error *error);
/* The same from text, which messages call policy.json. */
bool policy_parse(struct policy *policy, const void *text, size_t length, struct error *error);
void policy_set_defaults(struct policy *policy);
/* "NAME VALUE" lines. */
void policy_print(const struct policy *policy, FILE *stream);

#endif
