/* One input of a consensus. */
#ifndef MERGE_CONSENSUS_INPUT_H
#define MERGE_CONSENSUS_INPUT_H

#include "profile/graph.h"

/* The factors of a weight for each kind of count: see evidence_say. */
enum say {
	SAY_ON_COSTS,
	SAY_ON_EDGES,
	SAY_COUNT
};

struct consensus_input {
	const struct meta *meta;
	const struct graph *graph; /* only its nodes and edges are read */
	uint64_t weight;	   /* in thousandths; not 0 */
	uint64_t says[SAY_COUNT];
	name_id source; /* its name, for a report; or NONE */
};

#endif
