#include "order/renames.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "binary/demangle.h"
#include "profile/symbol.h"

/* A name that many more functions bear than did before tells nothing about any of them. */
enum {
	MOST_HEIRS_EACH = 4
};

enum likeness {
	SAME_STEM,
	SAME_QUALIFIED_NAME,
};

/* The nodes and functions that are alike, and still unmatched. */
struct family {
	node_id eldest; /* the one that most runs need */
	uint32_t heir;
	size_t nodes, functions;
};

struct search {
	struct renames *renames;
	const struct graph *old;
	const struct binary *build;
	enum likeness likeness;
	struct names keys;
};

static bool outranks(const struct graph *graph, node_id node, node_id other)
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
		renames->heirs[node] = (uint32_t)(function - build->functions);
		if (outranks(old, node, renames->ancestors[renames->heirs[node]]))
			renames->ancestors[renames->heirs[node]] = node;
	}
}

/* NONE for a name that takes no part, and for a new key unless it is to be added. */
static name_id key_of(struct search *search, const char *name, bool add)
{
	if (symbol_is_cold_part(name))
		return NONE;

	char *stem = xstrndup(name, symbol_stem_length(name));
	char *qualified =
		search->likeness == SAME_QUALIFIED_NAME ? demangle(stem, DEMANGLE_NAME) : NULL;
	const char *text = qualified ? qualified : stem;
	const name_id key = add ? names_intern(&search->keys, text, strlen(text))
				: names_find(&search->keys, text, strlen(text));

	free(qualified);
	free(stem);
	return key;
}

/* When f.isra.0 is gone, its callers call f, even if the profile knows f as unused. */
static bool is_free(const struct search *search, size_t function)
{
	const node_id ancestor = search->renames->ancestors[function];

	return ancestor == NONE ||
	       (search->likeness == SAME_STEM && !search->old->nodes[ancestor].facts.ran);
}

static void follow_likeness(struct search *search)
{
	const struct graph *old = search->old;
	const struct binary *build = search->build;
	struct renames *renames = search->renames;
	struct family *families = xcalloc(old->node_count, sizeof *families);
	name_id *node_keys = xcalloc(old->node_count, sizeof *node_keys);
	name_id *keys = xcalloc(build->function_count, sizeof *keys);

	for (node_id node = 0; node < old->node_count; node++) {
		const name_id key = node_keys[node] =
			renames->heirs[node] == NONE ? key_of(search, graph_name(old, node), true)
						     : NONE;

		if (key != NONE &&
		    (!families[key].nodes++ || outranks(old, node, families[key].eldest)))
			families[key].eldest = node;
	}
	for (size_t i = 0; i < build->function_count; i++) {
		keys[i] = search->keys.count && is_free(search, i)
				  ? key_of(search, build->functions[i].name, false)
				  : NONE;
		if (keys[i] != NONE && !families[keys[i]].functions++)
			families[keys[i]].heir = (uint32_t)i;
	}
	for (size_t key = 0; key < search->keys.count; key++)
		if (families[key].functions > MOST_HEIRS_EACH * families[key].nodes)
			families[key].functions = 0;
	for (size_t i = 0; i < build->function_count; i++)
		if (keys[i] != NONE && families[keys[i]].functions)
			renames->ancestors[i] = families[keys[i]].eldest;
	for (node_id node = 0; node < old->node_count; node++)
		if (node_keys[node] != NONE && families[node_keys[node]].functions)
			renames->heirs[node] = families[node_keys[node]].heir;
	names_release(&search->keys);
	free(keys);
	free(node_keys);
	free(families);
}

static uint32_t *all_none(size_t count)
{
	return memset(xcalloc(count, sizeof(uint32_t)), 0xff, count * sizeof(uint32_t));
}

void renames_init(struct renames *renames, const struct graph *old, const struct binary *build)
{
	*renames = (struct renames){.ancestors = all_none(build->function_count),
				    .heirs = all_none(old->node_count)};
	follow_exact_names(renames, old, build);
	for (node_id node = 0; node < old->node_count; node++) {
		renames->ran += old->nodes[node].facts.ran != 0;
		renames->vanished += old->nodes[node].facts.ran && renames->heirs[node] == NONE;
	}
	follow_likeness(&(struct search){renames, old, build, SAME_STEM, {0}});
	follow_likeness(&(struct search){renames, old, build, SAME_QUALIFIED_NAME, {0}});
}

void renames_release(struct renames *renames)
{
	free(renames->ancestors);
	free(renames->heirs);
}
