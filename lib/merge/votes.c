#include "merge/votes.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/alloc.h"

void votes_init(struct votes *votes, struct names *names, FILE *spool)
{
	*votes = (struct votes){.names = names, .spool = spool, .loaded = {.names = names}};
}

static struct digest add_hash(struct digest sum, const uint64_t *words, size_t count, uint64_t seed)
{
	const XXH128_hash_t hash = XXH3_128bits_withSeed(words, count * sizeof *words, seed);

	return (struct digest){sum.high + hash.high64, sum.low + hash.low64};
}

/*
 * Hashes only what a consensus takes from the graph, so that comments, line numbers and the order
 * of lines disguise no copy. The seed is secret, so that nobody can forge a profile's digest.
 */
static struct digest digest_of(const struct graph *graph)
{
	const uint64_t seed = (uint64_t)hash_pair(0, 0) << 32 | hash_pair(0, 1);
	struct digest sum = {0, 0};

	for (const struct node *at = graph->nodes; at < graph->nodes + graph->node_count; at++) {
		const uint64_t words[] = {at->name,
					  at->cost,
					  at->head,
					  at->facts.size,
					  (uint64_t)at->facts.ran << 32 | at->facts.first,
					  at->facts.inlined};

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

void vote_add_to_digest(struct vote *vote, const uint64_t *words, size_t count)
{
	vote->digest = add_hash(vote->digest, words, count,
				(uint64_t)hash_pair(1, 0) << 32 | hash_pair(1, 1));
}

static bool spool(struct votes *votes, const struct graph *graph, struct error *error)
{
	FILE *file = votes->spool;

	if (fseeko(file, votes->spooled, SEEK_SET) != 0 ||
	    fwrite(graph->nodes, sizeof *graph->nodes, graph->node_count, file) !=
		    graph->node_count ||
	    fwrite(graph->edges, sizeof *graph->edges, graph->edge_count, file) !=
		    graph->edge_count ||
	    fflush(file) != 0)
		return fail_errno(error, "cannot write a temporary file");
	votes->spooled += (off_t)(graph->node_count * sizeof *graph->nodes +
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

bool votes_add(struct votes *votes, const struct profile *profile, struct error *error)
{
	const struct graph *graph = &votes->added;

	graph_flatten(&votes->added, profile);

	struct vote vote = {.json = meta_to_json(&profile->meta),
			    .submitter = submitter_of(profile),
			    .weight = meta_weight(&profile->meta),
			    .digest = digest_of(graph),
			    .offset = votes->spooled,
			    .node_count = graph->node_count,
			    .edge_count = graph->edge_count};

	meta_update(&vote.meta, &profile->meta);
	meta_remove(&vote.meta, "submitter");
	GROW(votes->items, votes->capacity, votes->count + 1);
	votes->items[votes->count++] = vote;
	return spool(votes, graph, error);
}

void votes_add_copy(struct votes *votes, const struct votes *from, size_t place)
{
	struct vote vote = from->items[place];

	vote.meta = (struct meta){0};
	meta_update(&vote.meta, &from->items[place].meta);
	vote.json = xstrdup(vote.json);
	votes->spooled = from->spooled;
	GROW(votes->items, votes->capacity, votes->count + 1);
	votes->items[votes->count++] = vote;
}

const struct graph *votes_load(struct votes *votes, const struct vote *vote, struct error *error)
{
	struct graph *graph = &votes->loaded;
	FILE *file = votes->spool;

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

void vote_release(struct vote *vote)
{
	meta_release(&vote->meta);
	free(vote->json);
}

bool votes_share_submitter(const struct vote *a, const struct vote *b)
{
	return a->submitter != NONE && a->submitter == b->submitter;
}

void votes_release(struct votes *votes)
{
	for (size_t i = 0; i < votes->count; i++)
		vote_release(&votes->items[i]);
	free(votes->items);
	free(votes->loaded.nodes);
	free(votes->loaded.edges);
	graph_release(&votes->added);
	*votes = (struct votes){0};
}
