#include "order/renames.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/number.h"
#include "binary/demangle.h"
#include "profile/symbol.h"

/* A qualified name that fits over this many times as many functions as before is too common. */
enum {
	MOST_FUNCTIONS_PER_NODE = 4
};

/* A build that lacks this share of the names is of another release, or compiled otherwise. */
enum {
	DRIFT_PERCENT = 1
};

enum similarity {
	SAME_STEM,
	SAME_QUALIFIED_NAME,
};

/* The unpaired nodes and functions whose names have one key. */
struct bucket {
	node_id most_needed; /* the one that most runs need */
	uint32_t new_function;
	size_t nodes, functions;
};

struct search {
	struct renames *renames;
	const struct graph *old;
	const struct binary *build;
	enum similarity similarity;
	const bool *still_inlined;
	struct names keys;
};

static bool is_more_needed(const struct graph *graph, node_id node, node_id other)
{
	return other == NONE || graph->nodes[node].facts.ran > graph->nodes[other].facts.ran;
}

static void pair(struct renames *renames, node_id node, const struct symbol *function)
{
	const uint32_t index = (uint32_t)(function - renames->build->functions);

	renames->new_functions[node] = index;
	if (is_more_needed(renames->old, node, renames->old_nodes[index]))
		renames->old_nodes[index] = node;
}

/* Sets unchanged and drifted. Returns the node, or NONE, that has the name of each symbol. */
static node_id *find_exact_names(struct renames *renames)
{
	const struct graph *old = renames->old;
	const struct binary *build = renames->build;
	node_id *nodes = xcalloc(build->symbol_count, sizeof *nodes);
	uint64_t *sizes = xcalloc(old->node_count, sizeof *sizes);
	size_t ran = 0, vanished = 0;

	for (size_t i = 0; i < build->symbol_count; i++) {
		const node_id node = graph_find(old, build->symbols[i].name);
		const struct symbol *function =
			node == NONE ? NULL : binary_function_at(build, build->symbols[i].address);

		nodes[i] = function ? node : NONE;
		if (function)
			sizes[node] = count_add(sizes[node], function->size);
	}
	for (node_id node = 0; node < old->node_count; node++) {
		const struct facts *facts = &old->nodes[node].facts;

		renames->unchanged[node] = sizes[node] && sizes[node] == facts->size;
		ran += facts->ran && !facts->inlined;
		vanished += facts->ran && !facts->inlined && !sizes[node];
	}
	renames->drifted = ran && vanished * 100 >= ran * DRIFT_PERCENT;
	free(sizes);
	return nodes;
}

static size_t caller_of(const void *edges, size_t edge)
{
	return ((const struct edge *)edges)[edge].caller;
}

/*
 * Finds the functions that ran only inlined, and only in functions that have not changed. They
 * are still inlined there, so no run needs whatever copies the build has of them.
 */
static bool *find_still_inlined(const struct renames *renames)
{
	const struct graph *old = renames->old;
	bool *inlined = xcalloc(old->node_count, sizeof *inlined);
	node_id *changed = xcalloc(old->node_count, sizeof *changed);
	struct groups by_caller; /* the graph need not be sorted */
	size_t count = 0;

	groups_init(&by_caller, old->node_count, old->edge_count, caller_of, old->edges);
	for (size_t i = 0; i < old->edge_count; i++)
		if (old->edges[i].count && old->nodes[old->edges[i].callee].facts.inlined)
			inlined[old->edges[i].callee] = true;
	for (node_id node = 0; node < old->node_count; node++)
		if (!inlined[node] && !renames->unchanged[node])
			changed[count++] = node;
	while (count) {
		const struct group calls = groups_get(&by_caller, changed[--count]);

		for (size_t i = 0; i < calls.count; i++) {
			const struct edge *call = &old->edges[calls.members[i]];

			if (call->count && inlined[call->callee]) {
				inlined[call->callee] = false;
				changed[count++] = call->callee;
			}
		}
	}
	groups_release(&by_caller);
	free(changed);
	return inlined;
}

/* The key is what similar names share. NONE for a new key without add. */
static name_id key_of(struct search *search, const char *name, bool add)
{
	const bool cold = symbol_is_cold_part(name);

	if (cold && search->similarity != SAME_STEM)
		return NONE;

	char *stem = xstrndup(name, symbol_stem_length(name));
	char *qualified =
		search->similarity == SAME_QUALIFIED_NAME ? demangle(stem, DEMANGLE_NAME) : NULL;
	const char *text = qualified ? qualified : stem;
	/* A cold part's key includes the NUL, to differ from its function's. */
	const size_t length = strlen(text) + cold;
	const name_id key = add ? names_intern(&search->keys, text, length)
				: names_find(&search->keys, text, length);

	free(qualified);
	free(stem);
	return key;
}

/*
 * Whether a function may still be paired. When f.isra.0 is gone its callers call f, so f may be
 * even if the profile has it as unused.
 */
static bool is_unpaired(const struct search *search, size_t function)
{
	const node_id old_node = search->renames->old_nodes[function];

	return old_node == NONE ||
	       (search->similarity == SAME_STEM && !search->old->nodes[old_node].facts.ran);
}

static void follow_similar_names(struct search *search)
{
	const struct graph *old = search->old;
	const struct binary *build = search->build;
	struct renames *renames = search->renames;
	struct bucket *buckets = xcalloc(old->node_count, sizeof *buckets);
	name_id *node_keys = xcalloc(old->node_count, sizeof *node_keys);
	name_id *keys = xcalloc(build->function_count, sizeof *keys);

	for (node_id node = 0; node < old->node_count; node++) {
		const name_id key = node_keys[node] =
			renames->new_functions[node] == NONE && !search->still_inlined[node]
				? key_of(search, graph_name(old, node), true)
				: NONE;

		if (key != NONE &&
		    (!buckets[key].nodes++ || is_more_needed(old, node, buckets[key].most_needed)))
			buckets[key].most_needed = node;
	}
	for (size_t i = 0; i < build->function_count; i++) {
		keys[i] = search->keys.count && is_unpaired(search, i)
				  ? key_of(search, build->functions[i].name, false)
				  : NONE;
		if (keys[i] != NONE && !buckets[keys[i]].functions++)
			buckets[keys[i]].new_function = (uint32_t)i;
	}
	for (size_t key = 0; key < search->keys.count; key++)
		if (search->similarity != SAME_STEM &&
		    buckets[key].functions > MOST_FUNCTIONS_PER_NODE * buckets[key].nodes)
			buckets[key].functions = 0;
	for (size_t i = 0; i < build->function_count; i++)
		if (keys[i] != NONE && buckets[keys[i]].functions)
			renames->old_nodes[i] = buckets[keys[i]].most_needed;
	for (node_id node = 0; node < old->node_count; node++)
		if (node_keys[node] != NONE && buckets[node_keys[node]].functions)
			renames->new_functions[node] = buckets[node_keys[node]].new_function;
	names_release(&search->keys);
	free(keys);
	free(node_keys);
	free(buckets);
}

static uint32_t *all_none(size_t count)
{
	return memset(xcalloc(count, sizeof(uint32_t)), 0xff, count * sizeof(uint32_t));
}

void renames_init(struct renames *renames, const struct graph *old, const struct binary *build)
{
	*renames = (struct renames){
		.old = old,
		.build = build,
		.old_nodes = all_none(build->function_count),
		.new_functions = all_none(old->node_count),
		.unchanged = xcalloc(old->node_count, sizeof *renames->unchanged),
	};

	node_id *nodes = find_exact_names(renames);
	bool *still_inlined = find_still_inlined(renames);

	for (size_t i = 0; i < build->symbol_count; i++)
		if (nodes[i] != NONE && !still_inlined[nodes[i]])
			pair(renames, nodes[i],
			     binary_function_at(build, build->symbols[i].address));
	follow_similar_names(&(struct search){renames, old, build, SAME_STEM, still_inlined, {0}});
	follow_similar_names(
		&(struct search){renames, old, build, SAME_QUALIFIED_NAME, still_inlined, {0}});
	free(still_inlined);
	free(nodes);
}

void renames_release(struct renames *renames)
{
	free(renames->unchanged);
	free(renames->old_nodes);
	free(renames->new_functions);
}
