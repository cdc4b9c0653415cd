#include "merge/votes.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/alloc.h"
#include "merge/pieces.h"
#include "profile/evidence.h"

void votes_init(struct votes *votes, struct names *names, FILE *spool)
{
	*votes = (struct votes){
		.names = names, .spool = spool, .source = NONE, .loaded = {.names = names}};
}

void votes_set_source(struct votes *votes, const char *source)
{
	votes->source = names_intern(votes->names, source, strlen(source));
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
	const uint64_t seed = hash_key();
	struct digest sum = {0, 0};

	for (const struct node *at = graph->nodes; at < graph->nodes + graph->node_count; at++) {
		const uint64_t words[] = {at->name,
					  at->cost,
					  at->head,
					  at->facts.size,
					  (uint64_t)at->facts.ran << 32 | at->facts.first,
					  (uint64_t)at->facts.among << 1 | at->facts.inlined};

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
	vote->digest = add_hash(vote->digest, words, count, ~hash_key());
}

/* An empty array may be NULL, which fwrite does not allow. */
static bool write_array(const void *array, size_t size, size_t count, FILE *file)
{
	return !count || fwrite(array, size, count, file) == count;
}

static bool spool(struct votes *votes, const struct graph *graph, struct error *error)
{
	FILE *file = votes->spool;

	if (fseeko(file, votes->spooled, SEEK_SET) != 0 ||
	    !write_array(graph->nodes, sizeof *graph->nodes, graph->node_count, file) ||
	    !write_array(graph->edges, sizeof *graph->edges, graph->edge_count, file) ||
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

/* Each function with a cost took a sample, so a copy cannot claim fewer and mute its original. */
static void set_says(struct vote *vote, const struct graph *graph)
{
	uint64_t with_cost = 0;
	bool has_calls = false;

	for (size_t i = 0; i < graph->node_count; i++)
		with_cost += graph->nodes[i].cost != 0;
	for (size_t i = 0; i < graph->edge_count && !has_calls; i++)
		has_calls = graph_measured_count(graph, &graph->edges[i]);

	const uint64_t evidence = vote->evidence > with_cost ? vote->evidence : with_cost;

	vote->says[SAY_ON_COSTS] = with_cost ? evidence_say(evidence) : 0;
	vote->says[SAY_ON_EDGES] =
		has_calls ? evidence_say(evidence_for_edges(&vote->meta, evidence)) : 0;
}

/* The vote has its header and evidence already. */
static bool set_graph(struct votes *votes, struct vote *vote, const struct graph *graph,
		      struct error *error)
{
	vote->complete = meta_complete(&vote->meta);
	vote->digest = digest_of(graph);
	vote->offset = votes->spooled;
	vote->node_count = graph->node_count;
	vote->edge_count = graph->edge_count;
	set_says(vote, graph);
	return spool(votes, graph, error);
}

bool votes_add(struct votes *votes, const struct profile *profile, struct error *error)
{
	const uint64_t weight = meta_weight(&profile->meta);
	struct vote vote = {.json = meta_to_json(&profile->meta),
			    .submitter = submitter_of(profile),
			    .source = votes->source,
			    .recording = recording_of(profile, weight),
			    .weight = weight,
			    .evidence = profile_evidence(profile)};

	meta_update(&vote.meta, &profile->meta);
	meta_remove(&vote.meta, "submitter");
	GROW(votes->items, votes->capacity, votes->count + 1);
	votes->items[votes->count] = vote;
	graph_flatten(&votes->added, profile);
	return set_graph(votes, &votes->items[votes->count++], &votes->added, error);
}

static int compare_pieces(const struct vote *a, const struct vote *b)
{
	const int order = COMPARE(meta_piece(&b->meta), meta_piece(&a->meta));

	return order ? order : memcmp(&a->digest, &b->digest, sizeof a->digest);
}

static int compare_recordings(const void *first, const void *second)
{
	const struct vote *a = first, *b = second;
	const int order = a->recording != b->recording ? COMPARE(a->recording, b->recording)
						       : compare_pieces(a, b);

	return order ? order : strcmp(a->json, b->json);
}

/* The first of the pieces becomes their vote, and the others weigh nothing. */
static bool join(struct votes *votes, struct vote *pieces, size_t count, struct error *error)
{
	struct joined_pieces joined = {0};
	bool ok = true;

	for (struct vote *at = pieces; ok && at < pieces + count; at++) {
		const struct consensus_input piece = {&at->meta, votes_load(votes, at, error),
						      at->weight, .source = at->source};

		if ((ok = piece.graph))
			joined_pieces_add(&joined, &piece, at->evidence);
		at->recording = NONE;
		at->weight = at == pieces ? at->weight : 0;
	}
	meta_release(&pieces->meta);
	meta_update(&pieces->meta, &joined.meta);
	free(pieces->json);
	pieces->json = meta_to_json(&joined.meta);
	pieces->evidence = joined.evidence;
	ok = ok && set_graph(votes, pieces, &joined.graph, error);
	joined_pieces_release(&joined);
	return ok;
}

/* In votes sorted by recording: how many from the first on are pieces of one. */
static size_t count_pieces(const struct votes *votes, size_t first)
{
	size_t end = first;

	while (end < votes->count && votes->items[end].recording != NONE &&
	       votes->items[end].recording == votes->items[first].recording)
		end++;
	return end - first;
}

/* A piece that was sent twice counts once. */
static void drop_repeated_pieces(struct votes *votes)
{
	for (size_t i = 1; i < votes->count; i++) {
		struct vote *vote = &votes->items[i];

		if (vote->recording != NONE && vote->recording == vote[-1].recording &&
		    compare_pieces(vote - 1, vote) == 0)
			vote->weight = 0;
	}
	votes_drop_weightless(votes);
}

bool votes_join_pieces(struct votes *votes, pieces_callback *joined, void *context,
		       struct error *error)
{
	sort_array(votes->items, votes->count, sizeof *votes->items, compare_recordings);
	drop_repeated_pieces(votes);
	for (size_t first = 0, count; (count = count_pieces(votes, first)); first += count)
		if (!join(votes, &votes->items[first], count, error) ||
		    (joined && !joined(context, &votes->items[first], count, error)))
			return false;
	votes_drop_weightless(votes);
	return true;
}

bool votes_find_overlaps(struct votes *votes, struct overlaps *overlaps, struct error *error)
{
	for (const struct vote *at = votes->items; at < votes->items + votes->count; at++) {
		const struct graph *graph = votes_load(votes, at, error);

		if (!graph)
			return false;
		overlaps_add(overlaps, graph, at->source);
	}
	return true;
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

static void vote_release(struct vote *vote)
{
	meta_release(&vote->meta);
	free(vote->json);
}

void votes_drop_weightless(struct votes *votes)
{
	size_t kept = 0;

	for (size_t i = 0; i < votes->count; i++)
		if (votes->items[i].weight)
			votes->items[kept++] = votes->items[i];
		else
			vote_release(&votes->items[i]);
	votes->count = kept;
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
