#include "database/function-sizes.h"

#include <stdlib.h>

#include "base/alloc.h"

enum {
	MAGNITUDES = 32, /* the last stands for all greater ones too */
	MOST_TIMES_MEDIAN = 4
};

/* For one function, the weight behind the sizes from each power of two up to the next. */
struct claims {
	uint64_t weights[MAGNITUDES], total;
};

static size_t magnitude_of(uint64_t size)
{
	size_t magnitude = 0;

	while (magnitude + 1 < MAGNITUDES && (size >>= 1))
		magnitude++;
	return magnitude;
}

static void add_claims(struct claims *claims, const struct profile *consensus,
		       const struct graph *graph, uint64_t weight)
{
	for (const struct node *at = graph->nodes; at < graph->nodes + graph->node_count; at++) {
		const frame_id frame = by_name_get(&consensus->functions, at->name);

		if (frame != NONE && at->facts.size) {
			claims[frame].weights[magnitude_of(at->facts.size)] += weight;
			claims[frame].total += weight;
		}
	}
}

static uint64_t largest_credible(const struct claims *claims)
{
	size_t median = 0;

	for (uint64_t weight = claims->weights[0]; 2 * weight < claims->total;)
		weight += claims->weights[++median];
	return (uint64_t)MOST_TIMES_MEDIAN << median;
}

static bool has_sizes(const struct profile *profile)
{
	for (size_t i = 0; i < profile->frame_count; i++)
		if (profile->frames[i].facts.size)
			return true;
	return false;
}

bool cap_function_sizes(struct profile *consensus, struct weights *weights, struct error *error)
{
	if (!has_sizes(consensus))
		return true;

	struct claims *claims = xcalloc(consensus->frame_count, sizeof *claims);
	bool ok = true;

	for (size_t i = 0; ok && i < weights->count; i++) {
		const struct graph *graph = weights_load(weights, &weights->votes[i], error);

		if ((ok = graph))
			add_claims(claims, consensus, graph, weights->votes[i].weight);
	}
	for (size_t i = 0; ok && i < consensus->frame_count; i++) {
		const uint64_t largest = largest_credible(&claims[i]);

		if (consensus->frames[i].facts.size > largest)
			consensus->frames[i].facts.size = largest;
	}
	free(claims);
	return ok;
}
