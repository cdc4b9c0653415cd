#include "import/common/remangle.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/input.h"
#include "base/number.h"
#include "base/text.h"
#include "binary/debuginfo.h"
#include "binary/function-sizes.h"
#include "binary/package.h"
#include "import/common/function-facts.h"
#include "import/common/name-lookup.h"
#include "profile/graph.h"
#include "profile/symbol.h"

void profile_add_named_call(struct profile *profile, name_id caller, name_id callee, uint64_t count)
{
	const frame_id frame = profile_frame(profile, caller);
	const char *target = names_text(profile->names, callee);

	if (!symbol_is_cold_jump(names_text(profile->names, caller), target)) {
		profile_add_call(profile, frame, NO_LOCATION, callee, count);
	} else if (count) {
		profile_mark_as_run(profile, caller);
		profile_mark_as_run(profile, callee);
	}
}

/* A profile that is being rebuilt under new names, and a copy of it under the printed ones. */
struct renaming {
	struct graph printed;
	name_id *names; /* by node; NONE drops it */
	struct profile *profile;
};

static void renaming_start(struct renaming *renaming, struct profile *profile)
{
	const struct meta meta = profile->meta;

	*renaming = (struct renaming){.profile = profile};
	graph_init(&renaming->printed, profile);
	renaming->names = xcalloc(renaming->printed.node_count, sizeof *renaming->names);
	profile->meta = (struct meta){0};
	profile_reset(profile);
	profile->meta = meta;
}

static void add_cost(struct profile *profile, name_id name, uint64_t cost)
{
	profile_add_cost(profile, profile_frame(profile, name), NO_LOCATION, cost);
}

/* Gives a node its own name without any suffix, and its cost. */
static void keep_name(struct renaming *renaming, node_id node)
{
	const char *name = graph_name(&renaming->printed, node);

	renaming->names[node] =
		profile_name(renaming->profile, name, name_unversioned_length(name));
	if (renaming->printed.nodes[node].listed)
		add_cost(renaming->profile, renaming->names[node],
			 renaming->printed.nodes[node].cost);
}

/* Returns, by node, the calls that the edges account for. */
static uint64_t *copy_edges(const struct renaming *renaming)
{
	const struct graph *printed = &renaming->printed;
	uint64_t *entries = xcalloc(printed->node_count, sizeof *entries);

	for (size_t i = 0; i < printed->edge_count; i++) {
		const struct edge *edge = &printed->edges[i];
		const name_id caller = renaming->names[edge->caller];
		const name_id callee = renaming->names[edge->callee];

		if (caller == NONE || callee == NONE)
			continue;
		entries[edge->callee] = count_add(entries[edge->callee], edge->count);
		/* From f@plt to f is not recursion. */
		if (caller != callee || edge->caller == edge->callee)
			profile_add_named_call(renaming->profile, caller, callee, edge->count);
	}
	return entries;
}

static void renaming_finish(struct renaming *renaming)
{
	struct profile *profile = renaming->profile;
	uint64_t *entries = copy_edges(renaming);

	for (node_id i = 0; i < renaming->printed.node_count; i++) {
		const struct node *node = &renaming->printed.nodes[i];
		const name_id name = renaming->names[i];

		if (name == NONE || !node->facts.ran)
			continue;
		profile_mark_as_run(profile, name);
		if (node->head > entries[i])
			profile_add_entries(profile, NONE, NO_LOCATION, name,
					    node->head - entries[i]);
	}
	profile_omit_implied_ran(profile);
	free(entries);
	free(renaming->names);
	graph_release(&renaming->printed);
}

/* The sum of the nodes whose names have the same lookup key. */
struct key_total {
	uint64_t cost;
	bool listed, ran;
};

static void divide_among(struct profile *profile, const struct binary *binary,
			 struct group functions, const struct key_total *total)
{
	for (size_t i = 0; total->listed && i < functions.count; i++) {
		const name_id name =
			profile_name_of(profile, &binary->functions[functions.members[i]]);

		add_cost(profile, name,
			 total->cost / functions.count + (i < total->cost % functions.count));
		if (total->ran)
			profile_mark_as_run(profile, name);
	}
}

/* Code without a symbol, such as a stub that the linker made, is still the binary's cost. */
static bool is_nameless_code(const struct binary *binary, const char *name)
{
	uint64_t address;
	size_t length;

	return name_is_address(name, &address) && binary_bytes(binary, address, &length);
}

/* Not an address, nor a profiler's own word, such as [unknown] or (below main). */
static bool is_symbol(const char *name)
{
	uint64_t address;

	return !name_is_address(name, &address) && !strchr("[(?", *name);
}

struct outcome {
	size_t names, found, dropped;
	size_t unexported; /* true names that a stripped binary lacks */
	double cost, dropped_cost;
	const char *example; /* the costliest name that was dropped */
	uint64_t example_cost;
};

static void drop(struct renaming *renaming, node_id node, struct outcome *outcome)
{
	const uint64_t cost = renaming->printed.nodes[node].cost;

	renaming->names[node] = NONE;
	outcome->dropped++;
	outcome->dropped_cost += (double)cost;
	if (!outcome->example || cost > outcome->example_cost) {
		outcome->example = graph_name(&renaming->printed, node);
		outcome->example_cost = cost;
	}
}

static struct outcome rename_to_symbols(struct renaming *renaming, const struct binary *binary)
{
	const struct graph *printed = &renaming->printed;
	struct outcome outcome = {.names = printed->node_count};
	struct name_lookup lookup = {0};
	name_id *keys = xcalloc(printed->node_count, sizeof *keys);
	struct key_total *totals = xcalloc(printed->node_count, sizeof *totals);

	for (node_id i = 0; i < printed->node_count; i++)
		keys[i] = name_lookup_add(&lookup, graph_name(printed, i));
	name_lookup_resolve(&lookup, binary);
	for (node_id i = 0; i < printed->node_count; i++) {
		const struct group functions = name_lookup_get(&lookup, keys[i]);
		const struct node *node = &printed->nodes[i];
		struct key_total *total = &totals[keys[i]];

		outcome.cost += (double)node->cost;
		if (functions.count) {
			outcome.found++;
			renaming->names[i] = profile_name_of(
				renaming->profile, &binary->functions[functions.members[0]]);
			total->cost = count_add(total->cost, node->cost);
			total->listed |= node->listed;
			total->ran |= node->facts.ran != 0;
		} else if (is_nameless_code(binary, graph_name(printed, i))) {
			keep_name(renaming, i);
		} else if (binary->symbol_source == SYMBOLS_DYNAMIC) {
			keep_name(renaming, i);
			outcome.unexported += is_symbol(graph_name(printed, i));
		} else {
			drop(renaming, i, &outcome);
		}
	}
	for (name_id key = 0; key < lookup.keys.count; key++)
		divide_among(renaming->profile, binary, name_lookup_get(&lookup, key),
			     &totals[key]);
	name_lookup_release(&lookup);
	free(totals);
	free(keys);
	return outcome;
}

bool profile_remangle(struct profile *profile, const struct binary *binary, const char *input,
		      struct error *error)
{
	struct renaming renaming;

	renaming_start(&renaming, profile);

	const struct outcome outcome = rename_to_symbols(&renaming, binary);

	renaming_finish(&renaming);
	profile_set_sizes(profile, binary);
	/* A profiler that had the symbols which are missing here has named the other functions. */
	if (!binary_has_every_symbol(binary) && !outcome.unexported)
		meta_set_exported(&profile->meta);
	if (outcome.dropped && !outcome.found)
		return fail(error,
			    "%s: %s has none of its %zu functions, such as %.80s; is that the "
			    "right binary?",
			    input, binary->path, outcome.names, outcome.example);
	if (outcome.dropped)
		diag_warn("%s: dropped %zu of %zu functions (%.1f%% of the cost) that %s does not "
			  "have, such as %.80s",
			  input, outcome.dropped, outcome.names,
			  outcome.cost > 0 ? 100 * outcome.dropped_cost / outcome.cost : 0,
			  binary->path, outcome.example);
	return true;
}

bool naming_has_file(const struct naming *naming)
{
	struct stat status;

	if (!naming->binary)
		return false;
	if (!strchr(naming->binary, '/'))
		return input_file_starts_with(naming->binary, ELFMAG);
	/*
	 * A path that the input names may exist only where it was recorded. Any other path is
	 * opened even if it is missing, so that a typing error is reported.
	 */
	return !naming->module || !equal(naming->binary, naming->module) ||
	       stat(naming->binary, &status) == 0;
}

/* Even with every symbol, a profiler may print addresses for the C runtime's and linker's code. */
enum {
	MOST_NAMELESS_STUBS = 10
};

static void finish_without_binary(struct profile *profile, const struct naming *naming)
{
	static bool warned;
	const char *binary = naming->module ? naming->module : naming->binary, *example = NULL;
	struct renaming renaming;
	size_t demangled = 0, nameless = 0;
	uint64_t address;

	renaming_start(&renaming, profile);
	for (node_id node = 0; node < renaming.printed.node_count; node++) {
		const char *name = graph_name(&renaming.printed, node);

		keep_name(&renaming, node);
		if ((strstr(name, "::") || strpbrk(name, "(<")) && !demangled++)
			example = name;
		nameless += name_is_address(name, &address);
	}
	if (nameless > MOST_NAMELESS_STUBS && nameless > renaming.printed.node_count / 10)
		meta_set_exported(&profile->meta);
	if (demangled && !warned)
		diag_warn("%s: no linker will match its demangled names (%zu of %zu, such as "
			  "%.80s); give --binary the binary's path, or %s",
			  naming->input, demangled, renaming.printed.node_count, example,
			  naming->advice);
	warned |= demangled != 0;
	renaming_finish(&renaming);
	if (binary)
		meta_set_string(&profile->meta, "binary", base_name(binary));
}

bool profile_finish_names(struct profile *profile, const struct naming *naming, struct error *error)
{
	struct binary binary;

	if (!naming_has_file(naming)) {
		finish_without_binary(profile, naming);
		return true;
	}
	if (!binary_open_profiled(&binary, naming->binary, error))
		return false;

	const bool ok = profile_remangle(profile, &binary, naming->input, error);

	if (ok)
		binary_describe(&binary, PACKAGE_IF_INSTALLED, &profile->meta);
	binary_release(&binary);
	return ok;
}
