/* The weighted means of a function's facts that both kinds of merge take. Starts zeroed. */
#ifndef MERGE_MEANS_H
#define MERGE_MEANS_H

#include "base/number.h"
#include "profile/graph.h"

/* Exact, so that the order of the inputs cannot matter. */
struct mean {
	uint128 sum;
	uint64_t weight;
};

static inline void mean_add(struct mean *mean, uint64_t value, uint64_t weight)
{
	mean->sum = uint128_add(mean->sum, uint128_product(value, weight));
	mean->weight = count_add(mean->weight, weight);
}

/* The mean of shares, at most 1: saturated weights could push it past that. */
uint32_t mean_share(uint128 sum, uint64_t weight);

struct fact_means {
	struct mean size, ran, first;
	uint128 among; /* with the weight of first */
	name_id other;
	bool listed;  /* in some input */
	bool inlined; /* in every input that lists it */
	bool ever_inlined;
};

/* Adds size and the unknown fields. What ran and first weigh depends on the kind of merge. */
void fact_means_add(struct fact_means *means, const struct graph *graph, const struct node *node,
		    uint64_t weight);
/* Adds first and among, if the node has a first. Its graph has that run size. */
void fact_means_add_entry(struct fact_means *means, const struct graph *graph,
			  const struct node *node, uint32_t run_size, uint64_t weight);
/* ran is taken over ran_weight, and it and among are left out where they would be implied. */
struct facts fact_means_get(const struct fact_means *means, uint64_t ran_weight, bool has_counts,
			    const struct mean *run_size);

#endif
