#include "database/weights.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/alloc.h"

void weights_init(struct weights *weights, struct names *names, FILE *spool)
{
	*weights = (struct weights){.names = names, .spool = spool, .loaded = {.names = names}};
}

static uint128 add_hash(uint128 sum, const uint64_t *words, size_t count, uint64_t seed)
{
	const XXH128_hash_t hash = XXH3_128bits_withSeed(words, count * sizeof *words, seed);

	return sum + ((uint128)hash.high64 << 64 | hash.low64);
}

/*
 * Of what a consensus takes from the graph, so that comments, line numbers and the order of lines
 * disguise no copy. The seed is secret, so that nobody can make an honest profile pass for one.
 */
static uint128 digest_of(const struct graph *graph)
{
	const uint64_t seed = (uint64_t)hash_pair(0, 0) << 32 | hash_pair(0, 1);
	uint128 sum = 0;

	for (const struct node *at = graph->nodes; at < graph->nodes + graph->node_count; at++) {
		const uint64_t words[] = {at->name, at->cost, at->head, at->facts.size,
					  (uint64_t)at->facts.ran << 32 | at->facts.first};

		sum = add_hash(sum, words, COUNT_OF(words), seed);
	}
	for (const struct edge *at = graph->edges; at < graph->edges + graph->edge_count; at++) {
		const uint64_t words[] = {(uint64_t)graph->nodes[at->caller].name << 32 |
						  graph->nodes[at->callee].name,
					  at->count};

		sum = add_hash(sum, words, COUNT_OF(words), seed);
	}
	return sum;
}

static bool spool(struct weights *weights, const struct graph *graph, struct error *error)
{
	FILE *file = weights->spool;

	if (fseeko(file, weights->spooled, SEEK_SET) != 0 ||
	    fwrite(graph->nodes, sizeof *graph->nodes, graph->node_count, file) !=
		    graph->node_count ||
	    fwrite(graph->edges, sizeof *graph->edges, graph->edge_count, file) !=
		    graph->edge_count ||
	    fflush(file) != 0)
		return fail_errno(error, "cannot write a temporary file");
	weights->spooled += (off_t)(graph->node_count * sizeof *graph->nodes +
				    graph->edge_count * sizeof *graph->edges);
	return true;
}

static name_id submitter_of(const struct profile *profile)
{
	char *text = meta_get_string(&profile->meta, "submitter");
	const name_id name = text ? names_intern(profile->names, text, strlen(text)) : NONE;

	free(text);
	return name;
}

bool weights_add(struct weights *weights, struct profile *profile, struct error *error)
{
	const struct graph *graph = &weights->added;

	graph_flatten(&weights->added, profile);

	struct vote vote = {.meta = profile->meta,
			    .json = meta_to_json(&profile->meta),
			    .submitter = submitter_of(profile),
			    .weight = meta_weight(&profile->meta),
			    .digest = digest_of(graph),
			    .offset = weights->spooled,
			    .node_count = graph->node_count,
			    .edge_count = graph->edge_count};

	profile->meta = (struct meta){0};
	meta_remove(&vote.meta, "submitter");
	GROW(weights->votes, weights->capacity, weights->count + 1);
	weights->votes[weights->count++] = vote;
	return spool(weights, graph, error);
}

const struct graph *weights_load(struct weights *weights, const struct vote *vote,
				 struct error *error)
{
	struct graph *graph = &weights->loaded;
	FILE *file = weights->spool;

	GROW(graph->nodes, graph->node_capacity, vote->node_count);
	GROW(graph->edges, graph->edge_capacity, vote->edge_count);
	if (fseeko(file, vote->offset, SEEK_SET) != 0 ||
	    fread(graph->nodes, sizeof *graph->nodes, vote->node_count, file) != vote->node_count ||
	    fread(graph->edges, sizeof *graph->edges, vote->edge_count, file) != vote->edge_count) {
		error_set(error, STATUS_SYSTEM, "cannot read a temporary file back");
		return NULL;
	}
	graph->node_count = vote->node_count;
	graph->edge_count = vote->edge_count;
	return graph;
}

static void vote_release(struct vote *vote)
{
	meta_release(&vote->meta);
	free(vote->json);
}

bool votes_share_submitter(const struct vote *a, const struct vote *b)
{
	return a->submitter != NONE && a->submitter == b->submitter;
}

/* The heaviest of some copies comes first, so that a light one cannot silence the original. */
static int compare_contents(const void *first, const void *second)
{
	const struct vote *a = first, *b = second;
	int order = COMPARE(a->digest, b->digest);

	if (!order)
		order = COMPARE(b->weight, a->weight);
	return order ? order : strcmp(a->json, b->json);
}

static int compare_submitters(const void *first, const void *second)
{
	const struct vote *a = first, *b = second;

	return a->submitter != b->submitter ? COMPARE(a->submitter, b->submitter)
					    : compare_contents(a, b);
}

/* Drops each vote that weighs nothing, or is a copy of the one before. */
static void drop_copies(struct weights *weights, bool across_submitters)
{
	size_t kept = 0;

	for (size_t i = 0; i < weights->count; i++) {
		struct vote *vote = &weights->votes[i];
		const struct vote *last = kept ? &weights->votes[kept - 1] : NULL;

		if (!vote->weight || (last && last->digest == vote->digest &&
				      (across_submitters || votes_share_submitter(last, vote))))
			vote_release(vote);
		else
			weights->votes[kept++] = *vote;
	}
	weights->count = kept;
}

static void cap_submitters(struct weights *weights, uint64_t cap)
{
	struct vote *votes = weights->votes;

	for (size_t first = 0, end; first < weights->count; first = end) {
		uint64_t total = votes[first].weight;

		for (end = first + 1;
		     end < weights->count && votes_share_submitter(&votes[first], &votes[end]);
		     end++)
			total += votes[end].weight;
		/* Rounded down, or a crowd of tiny shares would add up to more than the cap. */
		for (size_t i = first; votes[first].submitter != NONE && total > cap && i < end;
		     i++)
			votes[i].weight = votes[i].weight * cap / total;
	}
}

void weights_weigh(struct weights *weights, const struct policy *policy)
{
	for (size_t i = 0; i < weights->count; i++)
		if (weights->votes[i].weight > policy->max_weight)
			weights->votes[i].weight = policy->max_weight;
	sort_array(weights->votes, weights->count, sizeof *weights->votes, compare_submitters);
	drop_copies(weights, false);
	cap_submitters(weights, policy->max_submitter_weight);
	/* Only now, or a copy would drag the original under the cap of whoever copied it. */
	sort_array(weights->votes, weights->count, sizeof *weights->votes, compare_contents);
	drop_copies(weights, true);
	sort_array(weights->votes, weights->count, sizeof *weights->votes, compare_submitters);
}

void weights_release(struct weights *weights)
{
	for (size_t i = 0; i < weights->count; i++)
		vote_release(&weights->votes[i]);
	free(weights->votes);
	free(weights->loaded.nodes);
	free(weights->loaded.edges);
	graph_release(&weights->added);
	*weights = (struct weights){0};
}
