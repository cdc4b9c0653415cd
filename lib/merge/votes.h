/*
 * The submitted profiles of one binary. The rules of voting.h settle no weight until all have been
 * read, so their graphs wait in a file, and memory holds one at a time.
 */
#ifndef MERGE_VOTES_H
#define MERGE_VOTES_H

#include <stdio.h>
#include <sys/types.h>

#include "base/number.h"
#include "merge/consensus-input.h"

/* A hash of a graph: equal for copies, within this process. */
struct digest {
	uint64_t high, low;
};

struct vote {
	struct meta meta;  /* without the submitter */
	char *json;	   /* the whole header, to break ties between copies */
	name_id submitter; /* NONE if unknown */
	name_id source;	   /* NONE if it has no name */
	name_id recording; /* see recording_of */
	uint64_t weight, evidence;
	uint64_t says[SAY_COUNT]; /* 0 where it has no such counts */
	bool complete;
	bool breaks_with_most;	       /* in whether it is complete */
	bool is_outlier, is_unchecked; /* see outliers.h */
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
	name_id source; /* of the votes to come */
	struct vote *items;
	size_t count, capacity;
	struct graph added, loaded;
};

void votes_init(struct votes *votes, struct names *names, FILE *spool);
/* Names the votes that are added from now on, for a report of misfits. */
void votes_set_source(struct votes *votes, const char *source);
/* The weight and the submitter come from the profile's header. */
bool votes_add(struct votes *votes, const struct profile *profile, struct error *error);
/* Adds one of another collection's votes. The two share a spool, and the other has had its last. */
void votes_add_copy(struct votes *votes, const struct votes *from, size_t place);
/* In votes sorted by recording: how many from the first on are pieces of one. */
size_t votes_count_pieces(const struct votes *votes, size_t first);
/* Makes one vote of the pieces of each recording. No vote may be added afterwards. */
bool votes_join_pieces(struct votes *votes, struct error *error);
/* A vote's graph, with only its nodes and edges. It lasts until the next call. */
const struct graph *votes_load(struct votes *votes, const struct vote *vote, struct error *error);
void votes_release(struct votes *votes);

/* Whether both are known to come from one submitter. */
bool votes_share_submitter(const struct vote *a, const struct vote *b);
/* Makes the words part of what copies must share. Their order among calls does not matter. */
void vote_add_to_digest(struct vote *vote, const uint64_t *words, size_t count);
void vote_release(struct vote *vote);

#endif
