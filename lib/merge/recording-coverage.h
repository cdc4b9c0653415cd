/* What ran in each recording that comes in pieces, which a sum must count once. Starts zeroed. */
#ifndef MERGE_RECORDING_COVERAGE_H
#define MERGE_RECORDING_COVERAGE_H

#include "base/pair-map.h"
#include "profile/graph.h"

struct recording_coverage {
	uint64_t piece, runs; /* of the latest piece */
	struct node *nodes;   /* each from the latest piece that has it */
	uint64_t *node_pieces;
	size_t node_count, node_capacity, piece_capacity;
};

struct recording_coverages {
	struct names ids; /* a recording's index is that of its id here */
	struct recording_coverage *recordings;
	size_t count, capacity;
	struct map places; /* from a recording and a function's name to its node's index, plus 1 */
};

/* The header is a piece's. */
void recording_coverages_add(struct recording_coverages *all, const struct meta *meta,
			     const struct graph *graph, uint64_t runs);
/* Once all pieces are in: the recording as a graph without edges, which borrows the nodes. */
struct graph recording_coverage_finish(struct recording_coverage *recording, struct names *names);
void recording_coverages_release(struct recording_coverages *all);

#endif
