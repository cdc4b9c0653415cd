/*
 * A function that runs but is not listed costs the 64 KiB that Linux maps around a fault, and one
 * that is listed in vain costs only its size. So a guess pays if the function is small for its
 * chance of running. A budget is that chance, as the largest size that is worth listing.
 */
#include "order/guesses.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/number.h"
#include "binary/calls/calls.h"
#include "profile/symbol.h"

enum {
	/* For a function that ran. The likeliest callees follow it, and others the whole order. */
	NEAR_BUDGET = 8 << 10,
	FAR_BUDGET = 64 << 10,
	/* A caller of size S makes any one of its calls with a chance of about 700 / (1000 + S). */
	CALL_CHANCE = 700,
	CALL_CHANCE_BYTES = 1000,
	/* A new call is this many times less likely if the profile's runs rarely needed its callee.
	 */
	RARE_CALLEE_ODDS = 5,
	/* The larger the program, the likelier a stray function is to be alone on its pages. */
	PROGRAM_BYTES_PER_UNCALLED_BYTE = 64 << 10,
	LARGEST_UNCALLED = 768,
	UNCALLED_BUDGET = 256,
	/* Gathering unused callees saves no pages in a smaller program, nor in a larger one. */
	SMALLEST_FOR_UNUSED = 1 << 20,
	LARGEST_FOR_UNUSED = 16 << 20,
	ALIGNMENT_BYTES = 16,
};

struct candidate {
	uint32_t function, budget;
};

struct function_state {
	uint32_t budget; /* the largest that its callees were weighed with */
	bool listed, scanned, called;
	size_t first_callee, callee_count;
};

struct guesser {
	const struct renames *renames;
	const struct symbol *functions;
	uint64_t bytes;	   /* of all the functions */
	bool takes_unused; /* follow even the calls that the profile has measured */
	struct calls calls;
	struct function_state *states;
	uint32_t *callees; /* of all the scanned functions */
	size_t callee_count, callee_capacity;
	struct candidate *stack;
	size_t depth, stack_capacity;
	uint32_t *list;
	size_t count;
};

static const struct function_state *scan(struct guesser *guesser, uint32_t function)
{
	struct function_state *state = &guesser->states[function];

	if (state->scanned)
		return state;
	state->scanned = true;
	state->first_callee = guesser->callee_count;
	state->callee_count = calls_find(&guesser->calls, &guesser->functions[function]);
	GROW(guesser->callees, guesser->callee_capacity,
	     guesser->callee_count + state->callee_count);
	for (size_t i = 0; i < state->callee_count; i++) {
		const uint32_t callee =
			(uint32_t)(guesser->calls.found[i].callee - guesser->functions);

		guesser->callees[guesser->callee_count++] = callee;
		guesser->states[callee].called = true;
	}
	return state;
}

static uint32_t ran_of(const struct renames *renames, uint32_t function)
{
	const node_id node = renames->old_nodes[function];

	return node == NONE ? 0 : renames->old->nodes[node].facts.ran;
}

/* An inlined function's calls were measured too, though they are listed as its hosts'. */
static bool is_measured(const struct graph *graph, node_id caller, node_id callee)
{
	if (caller == NONE || callee == NONE)
		return false;
	if (graph->nodes[caller].facts.inlined)
		return true;

	const struct group calls = groups_get(&graph->calls, caller);

	for (size_t i = 0; i < calls.count; i++)
		if (graph->edges[calls.members[i]].callee == callee)
			return true;
	return false;
}

/* 0 if the callee is not worth listing for this caller's sake. */
static uint32_t callee_budget(const struct guesser *guesser, struct candidate caller,
			      uint32_t callee)
{
	const node_id *nodes = guesser->renames->old_nodes;
	const uint64_t budget =
		(uint64_t)caller.budget * CALL_CHANCE /
		count_add(CALL_CHANCE_BYTES, guesser->functions[caller.function].size) /
		(nodes[callee] == NONE ? 1 : RARE_CALLEE_ODDS);

	if (budget < ALIGNMENT_BYTES || budget - ALIGNMENT_BYTES < guesser->functions[callee].size)
		return 0;
	if (!guesser->takes_unused &&
	    is_measured(guesser->renames->old, nodes[caller.function], nodes[callee]))
		return 0;
	return (uint32_t)budget;
}

static void push(struct guesser *guesser, struct candidate candidate)
{
	GROW(guesser->stack, guesser->stack_capacity, guesser->depth + 1);
	guesser->stack[guesser->depth++] = candidate;
}

static void list_once(struct guesser *guesser, struct candidate candidate)
{
	struct function_state *state = &guesser->states[candidate.function];

	if (!state->listed)
		guesser->list[guesser->count++] = candidate.function;
	state->listed = true;
	state->budget = candidate.budget;
}

/* Depth first. A function that as many runs need as need the root has a good place already. */
static void list_with_callees(struct guesser *guesser, struct candidate root)
{
	const uint32_t root_ran = ran_of(guesser->renames, root.function);

	for (push(guesser, root); guesser->depth;) {
		const struct candidate caller = guesser->stack[--guesser->depth];

		/* Only a much larger budget is worth a second visit, which bounds their number. */
		if (caller.budget <= guesser->states[caller.function].budget * 4 / 3)
			continue;
		list_once(guesser, caller);

		const struct function_state *state = scan(guesser, caller.function);

		for (size_t i = state->callee_count; i--;) {
			const uint32_t callee = guesser->callees[state->first_callee + i];
			const uint32_t ran = ran_of(guesser->renames, callee);

			if (!ran || ran < root_ran)
				push(guesser,
				     (struct candidate){callee,
							callee_budget(guesser, caller, callee)});
		}
	}
}

static bool calls_function(const struct guesser *guesser, uint32_t caller, uint32_t callee)
{
	const struct function_state *state = &guesser->states[caller];

	for (size_t i = 0; i < state->callee_count; i++)
		if (guesser->callees[state->first_callee + i] == callee)
			return true;
	return false;
}

/*
 * Where the profiled build folded identical functions, the profile has one name for them all. So an
 * unchanged caller's unknown callee stands for one of the same size that it no longer calls.
 */
static void list_with_twins(struct guesser *guesser, struct candidate caller)
{
	const struct renames *renames = guesser->renames;
	const struct graph *old = renames->old;
	const struct group calls = groups_get(&old->calls, renames->old_nodes[caller.function]);
	const struct function_state *state = scan(guesser, caller.function);

	list_once(guesser, caller);
	for (size_t i = 0; i < state->callee_count; i++) {
		const uint32_t callee = guesser->callees[state->first_callee + i];

		for (size_t j = 0; j < calls.count && renames->old_nodes[callee] == NONE; j++) {
			const struct edge *call = &old->edges[calls.members[j]];

			if (call->count &&
			    old->nodes[call->callee].facts.size ==
				    guesser->functions[callee].size &&
			    !calls_function(guesser, caller.function,
					    renames->new_functions[call->callee]))
				list_once(guesser, (struct candidate){callee, caller.budget});
		}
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
 * Static edges tell which callees went unused. Without them, a function of unchanged size is taken
 * to have its old callees, so that any which the profile lacks went unused.
 */
static void list_roots(struct guesser *guesser, const uint32_t *roots, size_t count,
		       uint32_t budget)
{
	const struct renames *renames = guesser->renames;
	const bool knows_the_unused = renames->drifted && has_static_edges(renames->old);

	for (size_t i = 0; i < count; i++) {
		const node_id node = renames->old_nodes[roots[i]];

		if (!knows_the_unused && node != NONE && renames->unchanged[node])
			list_with_twins(guesser, (struct candidate){roots[i], budget});
		else
			list_with_callees(guesser, (struct candidate){roots[i], budget});
	}
}

static int compare_by_name(const void *left, const void *right, void *context)
{
	const struct symbol *functions = context;
	const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	const int order = strcmp(functions[a].name, functions[b].name);

	return order ? order : COMPARE(a, b);
}

/*
 * No call leads to a new virtual function or callback, so nothing tells whether runs need it. But
 * most are tiny: together they take a few pages, where each that runs would fault in many. They
 * go by name, since their addresses depend on the order in which a linker takes archive members.
 */
static void gather_uncalled(struct guesser *guesser)
{
	const struct binary *build = guesser->renames->build;
	const size_t count = build->function_count;
	uint32_t *uncalled = xcalloc(count, sizeof *uncalled);
	size_t found = 0;

	for (uint32_t i = 0; i < count; i++)
		scan(guesser, i);
	for (uint32_t i = 0; i < count; i++) {
		const struct symbol *function = &guesser->functions[i];

		if (!guesser->states[i].called && function->size <= LARGEST_UNCALLED &&
		    function->size < guesser->bytes / PROGRAM_BYTES_PER_UNCALLED_BYTE &&
		    function->type == STT_FUNC && !symbol_is_cold_part(function->name))
			uncalled[found++] = i;
	}
	sort_array_with(uncalled, found, sizeof *uncalled, compare_by_name, build->functions);
	for (size_t i = 0; i < found; i++)
		list_with_callees(guesser, (struct candidate){uncalled[i], UNCALLED_BUDGET});
	free(uncalled);
}

/* A run that strays from the profiled ones enters these first. They come last, and cost no other.
 */
static void gather_unused(struct guesser *guesser, const uint32_t *roots, size_t count)
{
	if (guesser->bytes < SMALLEST_FOR_UNUSED || guesser->bytes > LARGEST_FOR_UNUSED)
		return;
	for (size_t i = 0; i < guesser->count; i++)
		guesser->states[guesser->list[i]].budget = 0;
	guesser->takes_unused = true;
	list_roots(guesser, roots, count, FAR_BUDGET);
}

size_t guesses_insert(uint32_t *list, size_t count, const struct renames *renames)
{
	const struct binary *build = renames->build;
	struct guesser guesser = {
		.renames = renames,
		.functions = build->functions,
		.states = xcalloc(build->function_count, sizeof *guesser.states),
		.list = xcalloc(build->function_count, sizeof *guesser.list),
	};
	const bool has_calls = calls_init(&guesser.calls, build);

	for (size_t i = 0; i < build->function_count; i++)
		guesser.bytes += build->functions[i].size;
	list_roots(&guesser, list, count, NEAR_BUDGET);
	list_roots(&guesser, list, count, FAR_BUDGET);
	if (has_calls && renames->drifted) {
		gather_uncalled(&guesser);
		gather_unused(&guesser, list, count);
	}
	memcpy(list, guesser.list, guesser.count * sizeof *list);
	calls_release(&guesser.calls);
	free(guesser.list);
	free(guesser.stack);
	free(guesser.callees);
	free(guesser.states);
	return guesser.count;
}
