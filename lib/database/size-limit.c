#include "database/size-limit.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/limits.h"

/* The most that each takes when written, besides names. A count has up to 13 digits. */
enum {
	FRAME_BYTES = 64,     /* the format and end lines */
	KEY_BYTES = 16,	      /* "# profiledb.KEY: VALUE" */
	FUNCTION_BYTES = 128, /* its header, #= line and cost */
	EDGE_BYTES = 24,      /* with its share of the lines that a long one is split into */
};

/*
 * More than any policy allows. It is the price of whatever would pass a limit of the format once
 * counts and keys are added, and so make the whole consensus unreadable.
 */
#define UNAFFORDABLE (UINT64_C(1) << 31)

/* In the order in which they are given room. */
enum rank {
	RANK_SHARED_FUNCTION, /* more than one submission ran it */
	RANK_SHARED_EDGE,
	RANK_LONE_FUNCTION,
	RANK_LONE_EDGE,
	RANK_UNUSED_FUNCTION,
	RANK_STATIC_EDGE,
};

/* A function of the consensus, or an edge. */
struct candidate {
	name_id name, callee; /* NONE for a function */
	uint64_t count;
	bool ran, kept;
	/* Of the submissions that ran it or, if none did, that mention it. */
	uint32_t submitters, submissions, last_submitter;
	size_t smallest; /* the size of the smallest, which is the least likely to be a flood */
};

struct bound {
	const struct profile *consensus;
	struct candidate *candidates; /* each function at its frame's number, then the edges */
	size_t count;
	struct map edges; /* from two names to a candidate */
	/* The room that is left. */
	uint64_t functions, calls, bytes;
};

static uint64_t name_bytes(const struct profile *profile, name_id name)
{
	const size_t bytes = name == NONE ? 0 : profile->names->entries[name].length + 1;

	return bytes > LIMIT_LINE_BYTES / 2 ? UNAFFORDABLE : bytes;
}

static uint64_t header_bytes(const struct meta *meta)
{
	const size_t bytes = meta->bytes + meta->count * KEY_BYTES;

	return bytes > LIMIT_METADATA_BYTES || meta->count > LIMIT_METADATA_KEYS ? UNAFFORDABLE
										 : bytes;
}

static bool fits(const struct profile *consensus, const struct policy *policy)
{
	uint64_t bytes = FRAME_BYTES + header_bytes(&consensus->meta), edges = 0;

	for (size_t i = 0; i < consensus->frame_count; i++)
		bytes += FUNCTION_BYTES + name_bytes(consensus, consensus->frames[i].name) +
			 name_bytes(consensus, consensus->frames[i].facts.other);
	for (size_t i = 0; i < consensus->record_count; i++) {
		if (consensus->records[i].kind == RECORD_CALL) {
			bytes += EDGE_BYTES + name_bytes(consensus, consensus->records[i].target);
			edges++;
		}
	}
	return consensus->frame_count <= policy->max_consensus_functions &&
	       edges <= policy->max_consensus_edges && bytes <= policy->max_consensus_bytes;
}

static void find_candidates(struct bound *bound)
{
	const struct profile *consensus = bound->consensus;

	bound->candidates = xcalloc(consensus->frame_count + consensus->record_count,
				    sizeof *bound->candidates);
	for (size_t i = 0; i < consensus->frame_count; i++)
		bound->candidates[bound->count++] =
			(struct candidate){.name = consensus->frames[i].name,
					   .callee = NONE,
					   .count = consensus->frames[i].total};
	for (size_t i = 0; i < consensus->record_count; i++) {
		const struct record *record = &consensus->records[i];
		const name_id caller = consensus->frames[record->frame].name;

		if (record->kind != RECORD_CALL)
			continue;
		*map_at(&bound->edges, caller, record->target) = bound->count;
		bound->candidates[bound->count++] = (struct candidate){
			.name = caller, .callee = record->target, .count = record->count};
	}
}

/* Submitters count from 1, and each one's submissions come together. */
static void support(struct candidate *candidate, bool ran, uint32_t submitter, size_t size)
{
	if (ran && !candidate->ran) {
		candidate->ran = true;
		candidate->submitters = candidate->submissions = candidate->last_submitter = 0;
	}
	if (ran != candidate->ran)
		return;
	if (!candidate->submissions++ || size < candidate->smallest)
		candidate->smallest = size;
	candidate->submitters += candidate->last_submitter != submitter;
	candidate->last_submitter = submitter;
}

static void add_support(struct bound *bound, const struct graph *graph, uint32_t submitter)
{
	const size_t size = graph->node_count + graph->edge_count;

	for (const struct node *at = graph->nodes; at < graph->nodes + graph->node_count; at++) {
		const frame_id frame = by_name_get(&bound->consensus->functions, at->name);

		if (frame != NONE)
			support(&bound->candidates[frame], at->facts.ran, submitter, size);
	}
	for (const struct edge *at = graph->edges; at < graph->edges + graph->edge_count; at++) {
		const uint64_t *edge = map_find(&bound->edges, graph->nodes[at->caller].name,
						graph->nodes[at->callee].name);

		if (edge)
			support(&bound->candidates[*edge], at->count, submitter, size);
	}
}

static bool count_support(struct bound *bound, struct weights *weights, struct error *error)
{
	uint32_t submitter = 0;

	for (size_t i = 0; i < weights->count; i++) {
		const struct graph *graph = weights_load(weights, &weights->votes[i], error);

		if (!graph)
			return false;
		submitter +=
			!i || !votes_share_submitter(&weights->votes[i - 1], &weights->votes[i]);
		add_support(bound, graph, submitter);
	}
	return true;
}

static enum rank rank_of(const struct candidate *candidate)
{
	const bool edge = candidate->callee != NONE;

	if (!candidate->ran)
		return edge ? RANK_STATIC_EDGE : RANK_UNUSED_FUNCTION;
	if (candidate->submissions > 1)
		return edge ? RANK_SHARED_EDGE : RANK_SHARED_FUNCTION;
	return edge ? RANK_LONE_EDGE : RANK_LONE_FUNCTION;
}

static int compare_candidates(const void *first, const void *second, void *names)
{
	const struct candidate *a = *(struct candidate *const *)first;
	const struct candidate *b = *(struct candidate *const *)second;
	const int orders[] = {COMPARE(rank_of(a), rank_of(b)),
			      COMPARE(b->submitters, a->submitters),
			      COMPARE(b->submissions, a->submissions),
			      COMPARE(a->smallest, b->smallest), COMPARE(b->count, a->count)};

	for (size_t i = 0; i < COUNT_OF(orders); i++)
		if (orders[i])
			return orders[i];
	return a->name != b->name || a->callee == NONE ? names_compare(names, a->name, b->name)
						       : names_compare(names, a->callee, b->callee);
}

static bool take_bytes(struct bound *bound, uint64_t bytes)
{
	if (bytes > bound->bytes)
		return false;
	bound->bytes -= bytes;
	return true;
}

static bool is_kept(const struct bound *bound, name_id function)
{
	const frame_id frame = by_name_get(&bound->consensus->functions, function);

	return frame != NONE && bound->candidates[frame].kept;
}

static void admit(struct bound *bound, struct candidate *candidate)
{
	const struct profile *consensus = bound->consensus;

	if (candidate->callee == NONE) {
		candidate->kept =
			bound->functions &&
			take_bytes(bound, FUNCTION_BYTES + name_bytes(consensus, candidate->name));
		bound->functions -= candidate->kept;
	} else {
		candidate->kept =
			bound->calls && is_kept(bound, candidate->name) &&
			(!candidate->count || is_kept(bound, candidate->callee)) &&
			take_bytes(bound, EDGE_BYTES + name_bytes(consensus, candidate->callee));
		bound->calls -= candidate->kept;
	}
}

/* Fields that nothing here reads get the room that is left over. */
static void copy_function(struct bound *bound, const struct candidate *function, struct profile *to)
{
	const struct frame *from = &bound->consensus->frames[function - bound->candidates];
	const frame_id frame = profile_frame(to, from->name);

	profile_add_cost(to, frame, NO_LOCATION, from->total);
	to->frames[frame].head = from->head;
	to->frames[frame].facts = from->facts;
	/* The counts that implied it may have gone. */
	if (function->ran && from->facts.ran == NONE && !from->total && !from->head)
		to->frames[frame].facts.ran = SHARE_ONE;
	if (!take_bytes(bound, name_bytes(to, from->facts.other)))
		to->frames[frame].facts.other = NONE;
}

static void copy_edge(const struct candidate *edge, struct profile *to)
{
	const struct record key = {profile_frame(to, edge->name), RECORD_CALL, NO_LOCATION,
				   edge->callee, 0};

	profile_record(to, key)->count = edge->count;
}

static void choose(struct bound *bound, struct profile *to)
{
	struct candidate **ranked = xcalloc(bound->count, sizeof *ranked);
	bool whole = true;

	for (size_t i = 0; i < bound->count; i++)
		ranked[i] = &bound->candidates[i];
	sort_array_with(ranked, bound->count, sizeof *ranked, compare_candidates, to->names);
	for (size_t i = 0; i < bound->count; i++)
		admit(bound, ranked[i]);
	if (take_bytes(bound, header_bytes(&bound->consensus->meta)))
		meta_update(&to->meta, &bound->consensus->meta);
	for (size_t i = 0; i < bound->count; i++) {
		if (!ranked[i]->kept)
			whole &= ranked[i]->callee != NONE || !ranked[i]->ran;
		else if (ranked[i]->callee == NONE)
			copy_function(bound, ranked[i], to);
		else
			copy_edge(ranked[i], to);
	}
	if (!whole)
		meta_remove(&to->meta, "complete");
	free(ranked);
}

bool limit_consensus_size(struct profile *consensus, struct weights *weights,
			  const struct policy *policy, struct error *error)
{
	if (fits(consensus, policy))
		return true;

	struct bound bound = {.consensus = consensus,
			      .functions = policy->max_consensus_functions,
			      .calls = policy->max_consensus_edges,
			      .bytes = policy->max_consensus_bytes - FRAME_BYTES};
	struct profile bounded;

	find_candidates(&bound);

	const bool ok = count_support(&bound, weights, error);

	if (ok) {
		profile_init(&bounded, consensus->names);
		choose(&bound, &bounded);
		profile_release(consensus);
		*consensus = bounded;
	}
	free(bound.candidates);
	map_release(&bound.edges);
	return ok;
}
