/*
 * The submitted profiles of one binary. The rules of voting.h settle no weight until all have been
 * read, so their graphs wait in a file, and memory holds one at a time.
 */
#ifndef MERGE_VOTES_H
#define MERGE_VOTES_H

#include <stdio.h>
#include <sys/types.h>

#include "base/number.h"
#include "profile/graph.h"

/* A hash of a graph: equal for copies, within this process. */
struct digest {
	uint64_t high, low;
};

struct vote {
	struct meta meta;  /* without the submitter */
	char *json;	   /* the whole header, to break ties between copies */
	name_id submitter; /* NONE if unknown */
	uint64_t weight;
	struct digest digest;
	off_t offset;
	size_t node_count, edge_count;
	off_t lines_offset; /* these two are for line-votes.h */
	size_t line_count;
};

struct votes {
	struct names *names; /* borrowed, as is the file */
	FILE *spool;
	off_t spooled;
	struct vote *items;
	size_t count, capacity;
	struct graph added, loaded;
};

void votes_init(struct votes *votes, struct names *names, FILE *spool);
/* The weight and the submitter come from the profile's header. */
bool votes_add(struct votes *votes, const struct profile *profile, struct error *error);
/* Adds one of another collection's votes. The two share a spool, and the other has had its last. */
void votes_add_copy(struct votes *votes, const struct votes *from, size_t place);
/* A vote's graph, with only its nodes and edges. It lasts until the next call. */
const struct graph *votes_load(struct votes *votes, const struct vote *vote, struct error *error);
void votes_release(struct votes *votes);

/* Whether both are known to come from one submitter. */
bool votes_share_submitter(const struct vote *a, const struct vote *b);
/* Makes the words part of what copies must share. Their order among calls does not matter. */
void vote_add_to_digest(struct vote *vote, const uint64_t *words, size_t count);
void vote_release(struct vote *vote);

#endif
