/*
 * The submissions for one binary, and the say that each one gets. No say is known until all have
 * been read, so their graphs wait in a file, and memory holds one at a time.
 */
#ifndef DATABASE_WEIGHTS_H
#define DATABASE_WEIGHTS_H

#include <stdio.h>
#include <sys/types.h>

#include "base/number.h"
#include "database/policy.h"
#include "profile/graph.h"

struct vote {
	struct meta meta;
	char *json;	   /* the same, to break ties between copies */
	name_id submitter; /* NONE if unknown */
	uint64_t weight;
	uint128 digest; /* of the graph, within this process */
	off_t offset;
	size_t node_count, edge_count;
};

struct weights {
	struct names *names; /* borrowed, as is the file */
	FILE *spool;
	off_t spooled;
	struct vote *votes;
	size_t count, capacity;
	struct graph added, loaded;
};

void weights_init(struct weights *weights, struct names *names, FILE *spool);
/* Takes the profile's header. */
bool weights_add(struct weights *weights, struct profile *profile, struct error *error);
/*
 * Clamps the weights, drops copies and caps each submitter. The votes that remain all weigh
 * something, and those of one submitter are together.
 */
void weights_weigh(struct weights *weights, const struct policy *policy);
/* Only its nodes and edges. It lasts until the next call. */
const struct graph *weights_load(struct weights *weights, const struct vote *vote,
				 struct error *error);
void weights_release(struct weights *weights);

/* Whether both are known to come from one submitter. */
bool votes_share_submitter(const struct vote *a, const struct vote *b);

#endif
