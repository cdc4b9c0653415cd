#include "merge/claims.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/alloc.h"

/* Two digits hold a share. */
enum {
	DIGIT_BITS = 10,
	DIGITS = 1 << DIGIT_BITS
};

uint64_t *claims_hash_names(const struct names *names)
{
	uint64_t *hashes = xcalloc(names->count, sizeof *hashes);

	for (size_t i = 0; i < names->count; i++)
		hashes[i] = XXH3_64bits(names->entries[i].text, names->entries[i].length);
	return hashes;
}

static void sort_by_digit(const struct node *nodes, const node_id *from, node_id *to, size_t count,
			  unsigned shift)
{
	uint32_t starts[DIGITS + 1] = {0};

	for (size_t i = 0; i < count; i++)
		starts[(nodes[from[i]].facts.first >> shift) % DIGITS + 1]++;
	for (size_t i = 0; i < DIGITS; i++)
		starts[i + 1] += starts[i];
	for (size_t i = 0; i < count; i++)
		to[starts[(nodes[from[i]].facts.first >> shift) % DIGITS]++] = from[i];
}

/* The real functions with a claim, by first. A radix sort, as qsort would dwarf the other work. */
static node_id *sort_by_first(const struct graph *graph, size_t *count)
{
	node_id *sorted = xcalloc(2 * graph->node_count, sizeof *sorted);

	*count = 0;
	for (node_id node = 0; node < graph->node_count; node++)
		if (has_claim(&graph->nodes[node]) && !graph->nodes[node].facts.inlined)
			sorted[(*count)++] = node;
	sort_by_digit(graph->nodes, sorted, sorted + *count, *count, 0);
	sort_by_digit(graph->nodes, sorted + *count, sorted, *count, DIGIT_BITS);
	return sorted;
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
	return hash ^ hash >> 32;
}

/* A step is the functions that share a first. Steps count from 1, and 0 stands for none. */
uint64_t *claims_of(const struct graph *graph, const uint64_t *name_hashes)
{
	size_t count;
	node_id *sorted = sort_by_first(graph, &count);
	const struct node *nodes = graph->nodes;
	uint64_t *claims = xcalloc(graph->node_count, sizeof *claims);
	uint64_t *step_hashes = xcalloc(count + 1, sizeof *step_hashes);
	uint32_t *steps = xcalloc(graph->node_count, sizeof *steps);
	uint32_t *caller_steps = xcalloc(graph->node_count, sizeof *caller_steps), step = 0;

	for (size_t i = 0; i < count; i++) {
		step += !i || nodes[sorted[i]].facts.first != nodes[sorted[i - 1]].facts.first;
		steps[sorted[i]] = step;
		step_hashes[step] += name_hashes[nodes[sorted[i]].name];
	}
	for (const struct edge *at = graph->edges; at < graph->edges + graph->edge_count; at++)
		if (at->count && steps[at->caller] < steps[at->callee] &&
		    steps[at->caller] > caller_steps[at->callee])
			caller_steps[at->callee] = steps[at->caller];
	for (size_t i = 0; i < graph->node_count; i++) {
		const struct facts *facts = &nodes[i].facts;
		uint64_t hash =
			mix(name_hashes[nodes[i].name],
			    (uint64_t)facts->among << 32 | facts->ran << 1 | facts->inlined);

		hash = mix(hash, step_hashes[steps[i] ? steps[i] - 1 : 0]);
		claims[i] = mix(hash, step_hashes[caller_steps[i]]);
	}
	free(caller_steps);
	free(steps);
	free(step_hashes);
	free(sorted);
	return claims;
}
