#include "order/renames.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "binary/demangle.h"
#include "profile/symbol.h"

/* A key that fits over this many times as many functions as before is too common to pair by. */
enum {
	MOST_FUNCTIONS_PER_NODE = 4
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
	struct names keys;
};

static bool is_more_needed(const struct graph *graph, node_id node, node_id other)
{
	return other == NONE || graph->nodes[node].facts.ran > graph->nodes[other].facts.ran;
}

static void follow_exact_names(struct renames *renames, const struct graph *old,
			       const struct binary *build)
{
	for (size_t i = 0; i < build->symbol_count; i++) {
		const node_id node = graph_find(old, build->symbols[i].name);
		const struct symbol *function =
			node == NONE ? NULL : binary_function_at(build, build->symbols[i].address);

		if (!function)
			continue;
		renames->new_functions[node] = (uint32_t)(function - build->functions);
		if (is_more_needed(old, node, renames->old_nodes[renames->new_functions[node]]))
			renames->old_nodes[renames->new_functions[node]] = node;
	}
}

/* The key is what similar names share. NONE for a cold part, and for a new key without add. */
static name_id key_of(struct search *search, const char *name, bool add)
{
	if (symbol_is_cold_part(name))
		return NONE;

	char *stem = xstrndup(name, symbol_stem_length(name));
	char *qualified =
		search->similarity == SAME_QUALIFIED_NAME ? demangle(stem, DEMANGLE_NAME) : NULL;
	const char *text = qualified ? qualified : stem;
	const name_id key = add ? names_intern(&search->keys, text, strlen(text))
				: names_find(&search->keys, text, strlen(text));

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
			renames->new_functions[node] == NONE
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
		if (buckets[key].functions > MOST_FUNCTIONS_PER_NODE * buckets[key].nodes)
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
	*renames = (struct renames){.old_nodes = all_none(build->function_count),
				    .new_functions = all_none(old->node_count)};
	follow_exact_names(renames, old, build);
	for (node_id node = 0; node < old->node_count; node++) {
		renames->ran += old->nodes[node].facts.ran != 0;
		renames->vanished +=
			old->nodes[node].facts.ran && renames->new_functions[node] == NONE;
	}
	follow_similar_names(&(struct search){renames, old, build, SAME_STEM, {0}});
	follow_similar_names(&(struct search){renames, old, build, SAME_QUALIFIED_NAME, {0}});
}

void renames_release(struct renames *renames)
{
	free(renames->old_nodes);
	free(renames->new_functions);
}
