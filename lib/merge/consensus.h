/* The consensus arithmetic: an input's say comes from its weight and evidence, not its counts. */
#ifndef MERGE_CONSENSUS_H
#define MERGE_CONSENSUS_H

#include "merge/consensus-input.h"
#include "merge/means.h"

struct consensus_function {
	name_id name;
	bool entered; /* some input has a HEAD for it */
	uint128 cost;
	struct fact_means facts;   /* ran.weight counts the incomplete inputs that saw it */
	uint64_t blind_weights[2]; /* as in the consensus, of the inputs that name it */
};

struct consensus_edge {
	uint32_t caller, callee; /* among the functions */
	bool seen; /* it leads to an inlined function in some input, which makes it at least 1 */
	uint128 count;
	uint64_t support; /* the weight of the inputs in which it has a count */
};

/* Starts zeroed. */
struct consensus {
	struct consensus_function *functions;
	struct consensus_edge *edges;
	size_t function_count, function_capacity, edge_count, edge_capacity;
	struct by_name by_name;
	struct index edge_index;
	/* The sums of weight times say, of the inputs that have costs, and edges. */
	uint64_t cost_weight, edge_weight;
	/* The weights of the inputs that ran at all, and that are complete. */
	uint64_t run_weight, complete_weight;
	/* Those of the inputs that ran and list no inlined function: incomplete, and complete. */
	uint64_t blind_weights[2];
	bool is_vote; /* apply the rules of voting on edges and inlined functions */
	struct mean run_size;
	uint32_t *places; /* of the current input's nodes */
	size_t place_capacity;
};

void consensus_add(struct consensus *consensus, const struct consensus_input *input);
/* Fills an empty profile that has the inputs' name table. */
void consensus_finish(const struct consensus *consensus, struct profile *result);
void consensus_release(struct consensus *consensus);

#endif
