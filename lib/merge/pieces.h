/* Joins the pieces of one recording into one input of a consensus. Starts zeroed. */
#ifndef MERGE_PIECES_H
#define MERGE_PIECES_H

#include "base/pair-map.h"
#include "merge/consensus-input.h"

struct joined_pieces {
	struct meta meta;   /* the latest piece's, less the keys that make it a piece */
	struct graph graph; /* only nodes and edges */
	uint64_t latest, evidence, weight;
	name_id source;
	uint64_t *node_pieces; /* the piece that each node's facts come from */
	size_t piece_capacity;
	struct map node_places, edge_places; /* to an index plus 1 */
};

/* Counts add up. A function's facts are those of the latest piece that lists it. */
void joined_pieces_add(struct joined_pieces *joined, const struct consensus_input *piece,
		       uint64_t evidence);
void joined_pieces_release(struct joined_pieces *joined);

/*
 * Equal for the pieces of one recording; NONE for a whole profile. Anyone can copy the key
 * recording, so the pieces must also have one submitter and one weight.
 */
name_id recording_of(const struct profile *profile, uint64_t weight);

#endif
