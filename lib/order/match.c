#include "order/match.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "binary/calls/calls.h"
#include "binary/function-sizes.h"
#include "order/renames.h"
#include "profile/symbol.h"

enum {
	/* New callees are followed this deep; further ones cost more memory than they save. */
	NEW_CALLEE_LEVELS = 2,
	/* A build that lacks this share of the names is of another release. */
	DRIFT_PERCENT = 1,
	/*
	 * Linux maps 64 KiB around a fault, so gathering uncalled functions pays only in megabytes
	 * of code.
	 */
	UNCALLED_FUNCTION_BYTES = 256,
	UNCALLED_PROGRAM_BYTES = 4 << 20,
};

struct matcher {
	struct profile *profile;
	const struct graph *old;
	const struct binary *build;
	struct renames renames;
	struct calls calls;
	bool dynamic;
	uint32_t *taken; /* the build's functions that are in the new profile */
	size_t taken_count;
	bool *is_taken;
};

static name_id name_of(struct matcher *matcher, size_t function)
{
	const char *name = matcher->build->functions[function].name;

	return profile_name(matcher->profile, name, strlen(name));
}

static frame_id take(struct matcher *matcher, size_t function)
{
	if (!matcher->is_taken[function])
		matcher->taken[matcher->taken_count++] = (uint32_t)function;
	matcher->is_taken[function] = true;
	return profile_frame(matcher->profile, name_of(matcher, function));
}

static void carry_functions(struct matcher *matcher)
{
	for (size_t i = 0; i < matcher->build->function_count; i++) {
		if (matcher->renames.old_nodes[i] == NONE)
			continue;

		const struct node *node = &matcher->old->nodes[matcher->renames.old_nodes[i]];

		if (matcher->dynamic && !node->facts.ran)
			continue;

		const frame_id frame = take(matcher, i);

		matcher->profile->frames[frame].total = node->cost;
		matcher->profile->frames[frame].facts = node->facts;
	}
}

static void carry_edges(struct matcher *matcher)
{
	for (size_t i = 0; i < matcher->old->edge_count; i++) {
		const struct edge *edge = &matcher->old->edges[i];
		const uint32_t caller = matcher->renames.new_functions[edge->caller];
		const uint32_t callee = matcher->renames.new_functions[edge->callee];

		if (caller != NONE && callee != NONE && matcher->is_taken[caller] &&
		    matcher->is_taken[callee] && (edge->count || !matcher->dynamic))
			profile_add_call(matcher->profile, take(matcher, caller), NO_LOCATION,
					 name_of(matcher, callee), edge->count);
	}
}

/* Nothing calls an initialiser, and every run needs it. */
static void add_initialisers(struct matcher *matcher)
{
	for (size_t i = 0; i < matcher->build->function_count; i++) {
		const char *name = matcher->build->functions[i].name;

		if (matcher->is_taken[i] || !after_prefix(name, "_GLOBAL__sub_I_") ||
		    symbol_is_cold_part(name))
			continue;

		const frame_id frame = take(matcher, i);

		matcher->profile->frames[frame].facts =
			(struct facts){.ran = SHARE_ONE, .other = NONE};
	}
}

static bool has_static_edges(const struct graph *graph)
{
	for (size_t i = 0; i < graph->edge_count; i++)
		if (!graph->edges[i].count)
			return true;
	return false;
}

/*
 * A function of unchanged size is taken to have its old callees, so that any which the profile
 * lacks went unused.
 */
static bool looks_unchanged(struct matcher *matcher, size_t function)
{
	const node_id old_node = matcher->renames.old_nodes[function];
	const frame_id frame = take(matcher, function);

	return old_node != NONE && matcher->old->nodes[old_node].facts.size ==
					   matcher->profile->frames[frame].facts.size;
}

static void add_callees_of(struct matcher *matcher, size_t function)
{
	const struct symbol *functions = matcher->build->functions;

	for (size_t i = 0, count = calls_find(&matcher->calls, &functions[function]); i < count;
	     i++) {
		const size_t callee = (size_t)(matcher->calls.found[i].callee - functions);

		if (matcher->renames.old_nodes[callee] != NONE)
			continue;
		take(matcher, callee);
		profile_add_call(matcher->profile, take(matcher, function), NO_LOCATION,
				 name_of(matcher, callee), 0);
	}
}

static void add_new_callees(struct matcher *matcher, bool drifted)
{
	const bool knows_the_unused = drifted && has_static_edges(matcher->old);
	size_t next = 0;

	for (int level = 0; level < NEW_CALLEE_LEVELS; level++)
		for (const size_t end = matcher->taken_count; next < end; next++)
			if (knows_the_unused || !looks_unchanged(matcher, matcher->taken[next]))
				add_callees_of(matcher, matcher->taken[next]);
}

/*
 * No call leads to a new virtual function or callback, so nothing tells whether runs need it. But
 * most are tiny: together they take a few pages, where each that runs would fault in many.
 */
static void gather_uncalled(struct matcher *matcher, struct match *match)
{
	const struct binary *build = matcher->build;
	bool *called = xcalloc(build->function_count, sizeof *called);
	uint64_t bytes = 0;

	for (size_t i = 0; i < build->function_count; i++) {
		bytes += build->functions[i].size;
		for (size_t j = calls_find(&matcher->calls, &build->functions[i]); j-- > 0;)
			called[matcher->calls.found[j].callee - build->functions] = true;
	}
	match->uncalled = xcalloc(build->function_count, sizeof *match->uncalled);
	for (size_t i = 0; i < build->function_count && bytes >= UNCALLED_PROGRAM_BYTES; i++) {
		const struct symbol *function = &build->functions[i];

		if (called[i] || matcher->is_taken[i] || function->size > UNCALLED_FUNCTION_BYTES ||
		    function->type != STT_FUNC || symbol_is_cold_part(function->name))
			continue;
		take(matcher, i);
		match->uncalled[match->uncalled_count++] = name_of(matcher, i);
	}
	free(called);
}

static void guess_new_functions(struct matcher *matcher, struct match *match)
{
	const struct renames *renames = &matcher->renames;
	const bool drifted = renames->vanished * 100 >= renames->ran * DRIFT_PERCENT;

	if (drifted)
		add_initialisers(matcher);
	if (calls_init(&matcher->calls, matcher->build)) {
		add_new_callees(matcher, drifted);
		if (drifted)
			gather_uncalled(matcher, match);
	}
	calls_release(&matcher->calls);
}

void match_init(struct match *match, const struct graph *old, const struct binary *build)
{
	struct matcher matcher = {
		.profile = &match->profile,
		.old = old,
		.build = build,
		.dynamic = graph_has_runs(old),
		.taken = xcalloc(build->function_count, sizeof *matcher.taken),
		.is_taken = xcalloc(build->function_count, sizeof *matcher.is_taken),
	};

	*match = (struct match){0};
	profile_init(&match->profile, old->names);
	renames_init(&matcher.renames, old, build);
	carry_functions(&matcher);
	carry_edges(&matcher);
	profile_set_sizes(&match->profile, build);
	if (matcher.dynamic && matcher.taken_count)
		guess_new_functions(&matcher, match);
	profile_set_sizes(&match->profile, build);
	renames_release(&matcher.renames);
	free(matcher.is_taken);
	free(matcher.taken);
}

void match_release(struct match *match)
{
	profile_release(&match->profile);
	free(match->uncalled);
}
