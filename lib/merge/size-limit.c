#include "merge/size-limit.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/limits.h"
#include "merge/minority.h"

/* The most that each takes when written, besides names. A count has up to 13 digits. */
enum {
	ENVELOPE_BYTES = 64,  /* the format and end lines */
	KEY_BYTES = 16,	      /* "# profiledb.KEY: VALUE" */
	FUNCTION_BYTES = 128, /* its header, #= line and cost */
	EDGE_BYTES = 24,      /* with its share of the lines that a long one is split into */
};

/*
 * More than any policy allows. It is the size given to whatever would pass a limit of the format
 * once counts and keys are added, and so make the whole consensus unreadable.
 */
#define TOO_MANY_BYTES (UINT64_C(1) << 31)

/* In the order in which they are given room. */
enum rank {
	RANK_SHARED_FUNCTION, /* more than one submission ran it */
	RANK_SHARED_EDGE,
	RANK_SHARED_INLINED_FUNCTION,
	RANK_SHARED_INLINED_EDGE,
	RANK_LONE_FUNCTION,
	RANK_LONE_EDGE,
	RANK_LONE_INLINED_FUNCTION,
	RANK_LONE_INLINED_EDGE,
	RANK_UNUSED_FUNCTION,
	RANK_STATIC_EDGE,
};

/* A function of the consensus, or an edge. */
struct candidate {
	name_id name, callee; /* NONE for a function */
	uint64_t count;
	bool inlined; /* the function, or either end of the edge */
	bool ran, kept;
	/* Of the submissions that ran it or, if none did, that mention it. */
	uint32_t submitters, submissions, last_submitter;
	uint64_t weight;
	uint64_t smallest; /* the bytes of the smallest, which is the least likely to be a flood */
};

struct selection {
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

	return bytes > LIMIT_LINE_BYTES / 2 ? TOO_MANY_BYTES : bytes;
}

static uint64_t header_bytes(const struct meta *meta)
{
	const size_t bytes = meta->bytes + meta->count * KEY_BYTES;

	return bytes > LIMIT_METADATA_BYTES || meta->count > LIMIT_METADATA_KEYS ? TOO_MANY_BYTES
										 : bytes;
}

static bool fits(const struct profile *consensus, const struct voting_limits *limits)
{
	uint64_t bytes = ENVELOPE_BYTES + header_bytes(&consensus->meta), edges = 0;

	for (size_t i = 0; i < consensus->frame_count; i++)
		bytes += FUNCTION_BYTES + name_bytes(consensus, consensus->frames[i].name) +
			 name_bytes(consensus, consensus->frames[i].facts.other);
	for (size_t i = 0; i < consensus->record_count; i++) {
		if (consensus->records[i].kind == RECORD_CALL) {
			bytes += EDGE_BYTES + name_bytes(consensus, consensus->records[i].target);
			edges++;
		}
	}
	return consensus->frame_count <= limits->max_consensus_functions &&
	       edges <= limits->max_consensus_edges && bytes <= limits->max_consensus_bytes;
}

static bool is_inlined(const struct profile *consensus, name_id function)
{
	const frame_id frame = by_name_get(&consensus->functions, function);

	return frame != NONE && consensus->frames[frame].facts.inlined;
}

static void find_candidates(struct selection *selection)
{
	const struct profile *consensus = selection->consensus;

	selection->candidates = xcalloc(consensus->frame_count + consensus->record_count,
					sizeof *selection->candidates);
	for (size_t i = 0; i < consensus->frame_count; i++)
		selection->candidates[selection->count++] =
			(struct candidate){.name = consensus->frames[i].name,
					   .callee = NONE,
					   .count = consensus->frames[i].total,
					   .inlined = consensus->frames[i].facts.inlined};
	for (size_t i = 0; i < consensus->record_count; i++) {
		const struct record *record = &consensus->records[i];
		const name_id caller = consensus->frames[record->frame].name;

		if (record->kind != RECORD_CALL)
			continue;
		*map_at(&selection->edges, caller, record->target) = selection->count;
		selection->candidates[selection->count++] =
			(struct candidate){.name = caller,
					   .callee = record->target,
					   .count = record->count,
					   .inlined = is_inlined(consensus, caller) ||
						      is_inlined(consensus, record->target)};
	}
}

/* Submitters count from 1, and each one's submissions come together. */
static void support(struct candidate *candidate, bool ran, uint32_t submitter, uint64_t size,
		    uint64_t weight)
{
	if (ran && !candidate->ran) {
		candidate->ran = true;
		candidate->submitters = candidate->submissions = candidate->last_submitter = 0;
		candidate->weight = 0;
	}
	if (ran != candidate->ran)
		return;
	if (!candidate->submissions++ || size < candidate->smallest)
		candidate->smallest = size;
	candidate->submitters += candidate->last_submitter != submitter;
	candidate->last_submitter = submitter;
	candidate->weight += weight;
}

static void add_support(struct selection *selection, const struct graph *graph, uint32_t submitter,
			uint64_t weight)
{
	uint64_t size = EDGE_BYTES * (uint64_t)graph->edge_count;

	for (size_t i = 0; i < graph->node_count; i++)
		size += FUNCTION_BYTES + name_bytes(selection->consensus, graph->nodes[i].name);
	for (const struct node *at = graph->nodes; at < graph->nodes + graph->node_count; at++) {
		const frame_id frame = by_name_get(&selection->consensus->functions, at->name);

		if (frame != NONE)
			support(&selection->candidates[frame], at->facts.ran, submitter, size,
				weight);
	}
	for (const struct edge *at = graph->edges; at < graph->edges + graph->edge_count; at++) {
		const uint64_t *edge = map_find(&selection->edges, graph->nodes[at->caller].name,
						graph->nodes[at->callee].name);

		if (edge)
			support(&selection->candidates[*edge], at->count, submitter, size, weight);
	}
}

static uint64_t bytes_of(const struct profile *consensus, const struct candidate *candidate)
{
	return candidate->callee == NONE ? FUNCTION_BYTES + name_bytes(consensus, candidate->name)
					 : EDGE_BYTES + name_bytes(consensus, candidate->callee);
}

/*
 * Many light submissions can back each other's inventions. So where what only a minority ran
 * outgrows the rest, it is ranked by weight, and not by numbers. Otherwise weight plays no part.
 */
static void discount_flood(struct selection *selection, uint64_t total)
{
	struct candidate *const end = selection->candidates + selection->count;
	uint64_t bytes[2] = {0, 0};

	for (const struct candidate *at = selection->candidates; at < end; at++)
		if (at->ran)
			bytes[is_minority(at->weight, total)] += bytes_of(selection->consensus, at);
	for (struct candidate *at = selection->candidates; at < end; at++) {
		if (bytes[true] <= bytes[false])
			at->weight = 0;
		else if (at->ran && is_minority(at->weight, total))
			at->submitters = at->submissions = 1;
	}
}

/* Outliers give none, so what they added goes first. */
static bool count_support(struct selection *selection, struct votes *votes, struct error *error)
{
	uint32_t submitter = 0;
	uint64_t total = 0;

	for (size_t i = 0; i < votes->count; i++) {
		const struct graph *graph = votes_load(votes, &votes->items[i], error);

		if (!graph)
			return false;
		submitter += !i || !votes_share_submitter(&votes->items[i - 1], &votes->items[i]);
		total += votes->items[i].weight;
		if (!votes->items[i].is_outlier)
			add_support(selection, graph, submitter, votes->items[i].weight);
	}
	discount_flood(selection, total);
	return true;
}

static enum rank rank_of(const struct candidate *candidate)
{
	const bool edge = candidate->callee != NONE;

	if (!candidate->ran)
		return edge ? RANK_STATIC_EDGE : RANK_UNUSED_FUNCTION;
	if (candidate->inlined && candidate->submissions > 1)
		return edge ? RANK_SHARED_INLINED_EDGE : RANK_SHARED_INLINED_FUNCTION;
	if (candidate->inlined)
		return edge ? RANK_LONE_INLINED_EDGE : RANK_LONE_INLINED_FUNCTION;
	if (candidate->submissions > 1)
		return edge ? RANK_SHARED_EDGE : RANK_SHARED_FUNCTION;
	return edge ? RANK_LONE_EDGE : RANK_LONE_FUNCTION;
}

static int compare_candidates(const void *first, const void *second, void *names)
{
	const struct candidate *a = *(struct candidate *const *)first;
	const struct candidate *b = *(struct candidate *const *)second;
	const int orders[] = {
		COMPARE(rank_of(a), rank_of(b)),	 COMPARE(b->submitters, a->submitters),
		COMPARE(b->submissions, a->submissions), COMPARE(b->weight, a->weight),
		COMPARE(a->smallest, b->smallest),	 COMPARE(b->count, a->count)};

	for (size_t i = 0; i < COUNT_OF(orders); i++)
		if (orders[i])
			return orders[i];
	return a->name != b->name || a->callee == NONE ? names_compare(names, a->name, b->name)
						       : names_compare(names, a->callee, b->callee);
}

static bool take_bytes(struct selection *selection, uint64_t bytes)
{
	if (bytes > selection->bytes)
		return false;
	selection->bytes -= bytes;
	return true;
}

static bool is_kept(const struct selection *selection, name_id function)
{
	const frame_id frame = by_name_get(&selection->consensus->functions, function);

	return frame != NONE && selection->candidates[frame].kept;
}

static void admit(struct selection *selection, struct candidate *candidate)
{
	const struct profile *consensus = selection->consensus;

	if (candidate->callee == NONE) {
		candidate->kept = selection->functions &&
				  take_bytes(selection, bytes_of(consensus, candidate));
		selection->functions -= candidate->kept;
	} else {
		candidate->kept = selection->calls && is_kept(selection, candidate->name) &&
				  (!candidate->count || is_kept(selection, candidate->callee)) &&
				  take_bytes(selection, bytes_of(consensus, candidate));
		selection->calls -= candidate->kept;
	}
}

/* Unknown fields get only the room that is left over. */
static void copy_function(struct selection *selection, const struct candidate *function,
			  struct profile *to)
{
	const struct frame *from = &selection->consensus->frames[function - selection->candidates];
	const frame_id frame = profile_frame(to, from->name);

	profile_add_cost(to, frame, NO_LOCATION, from->total);
	to->frames[frame].head = from->head;
	to->frames[frame].facts = from->facts;
	/* The edges that showed that it ran may have been cut. */
	if (function->ran && from->facts.ran == NONE && !from->total && !from->head)
		to->frames[frame].facts.ran = SHARE_ONE;
	if (!take_bytes(selection, name_bytes(to, from->facts.other)))
		to->frames[frame].facts.other = NONE;
}

static void copy_edge(const struct candidate *edge, struct profile *to)
{
	const struct record key = {profile_frame(to, edge->name), RECORD_CALL, NO_LOCATION,
				   edge->callee, 0};

	profile_record(to, key)->count = edge->count;
}

static void choose(struct selection *selection, struct profile *to)
{
	struct candidate **ranked = xcalloc(selection->count, sizeof *ranked);
	bool whole = true;

	for (size_t i = 0; i < selection->count; i++)
		ranked[i] = &selection->candidates[i];
	sort_array_with(ranked, selection->count, sizeof *ranked, compare_candidates, to->names);
	for (size_t i = 0; i < selection->count; i++)
		admit(selection, ranked[i]);
	if (take_bytes(selection, header_bytes(&selection->consensus->meta)))
		meta_update(&to->meta, &selection->consensus->meta);
	for (size_t i = 0; i < selection->count; i++) {
		if (!ranked[i]->kept)
			whole &= ranked[i]->callee != NONE || !ranked[i]->ran || ranked[i]->inlined;
		else if (ranked[i]->callee == NONE)
			copy_function(selection, ranked[i], to);
		else
			copy_edge(ranked[i], to);
	}
	if (!whole)
		meta_remove(&to->meta, "complete");
	free(ranked);
}

bool size_limit_apply(struct profile *consensus, struct votes *votes,
		      const struct voting_limits *limits, struct error *error)
{
	if (fits(consensus, limits))
		return true;

	struct selection selection = {.consensus = consensus,
				      .functions = limits->max_consensus_functions,
				      .calls = limits->max_consensus_edges,
				      .bytes = limits->max_consensus_bytes - ENVELOPE_BYTES};
	struct profile reduced;

	find_candidates(&selection);

	const bool ok = count_support(&selection, votes, error);

	if (ok) {
		profile_init(&reduced, consensus->names);
		choose(&selection, &reduced);
		profile_release(consensus);
		*consensus = reduced;
	}
	free(selection.candidates);
	map_release(&selection.edges);
	return ok;
}
