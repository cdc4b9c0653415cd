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
#include "merge/misfits.h"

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
	bool differs_from_most;	       /* in whether it is complete */
	bool is_outlier, is_unchecked; /* see outliers.h */
	struct digest digest;
	off_t offset;
	size_t node_count, edge_count;
	off_t lines_offset; /* these three are for line-votes.h */
	size_t line_count;
	name_id version; /* of the package; NONE if unknown */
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
/* Copies a vote from a collection that has the same spool, and goes on where that ends. */
void votes_add_copy(struct votes *votes, const struct votes *from, size_t place);
/* Called with the different pieces of a recording, when the first has become their vote. */
typedef bool pieces_callback(void *context, struct vote *pieces, size_t count, struct error *error);
/* Makes one vote of the pieces of each recording. No vote may be added afterwards. */
bool votes_join_pieces(struct votes *votes, pieces_callback *joined, void *context,
		       struct error *error);
bool votes_find_overlaps(struct votes *votes, struct overlaps *overlaps, struct error *error);
/* A vote's graph, with only its nodes and edges. It lasts until the next call. */
const struct graph *votes_load(struct votes *votes, const struct vote *vote, struct error *error);
void votes_release(struct votes *votes);

/* Whether both are known to come from one submitter. */
bool votes_share_submitter(const struct vote *a, const struct vote *b);
/* Makes the words part of what copies must share. Their order among calls does not matter. */
void vote_add_to_digest(struct vote *vote, const uint64_t *words, size_t count);
/* Releases the votes that weigh nothing, and keeps the others in order. */
void votes_drop_weightless(struct votes *votes);

#endif
