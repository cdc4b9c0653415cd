#include "import/common/name-counts.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"
#include "import/common/function-facts.h"

uint32_t name_counts_function(struct name_counts *counts, name_id module, name_id name)
{
	uint64_t *position = map_at(&counts->positions, module, name);

	if (!*position) {
		GROW(counts->functions, counts->function_capacity, counts->function_count + 1);
		counts->functions[counts->function_count] =
			(struct name_counts_function){.module = module, .name = name};
		*position = ++counts->function_count;
	}
	return (uint32_t)(*position - 1);
}

static size_t module_of_function(const void *counts, size_t function)
{
	return ((const struct name_counts *)counts)->functions[function].module;
}

static size_t module_of_callee(const void *counts, size_t call)
{
	return module_of_function(
		counts, (size_t)((const struct name_counts *)counts)->calls.entries[call].b);
}

/* Where nothing has a cost, the calls that a module makes say how busy it is. */
static void weigh_modules(const struct name_counts *counts, uint64_t *costs)
{
	bool has_costs = false;

	for (size_t i = 0; i < counts->function_count; i++) {
		const struct name_counts_function *function = &counts->functions[i];

		costs[function->module] = count_add(costs[function->module], function->cost);
		has_costs |= function->cost != 0;
	}
	for (size_t i = 0; !has_costs && i < counts->calls.count; i++) {
		uint64_t *cost = &costs[counts->functions[counts->calls.entries[i].a].module];

		*cost = count_add(*cost, counts->calls.entries[i].value);
	}
}

void name_counts_close(struct name_counts *counts)
{
	const size_t count = counts->modules.count;
	uint64_t *costs = xcalloc(count, sizeof *costs);

	groups_init(&counts->module_functions, count, counts->function_count, module_of_function,
		    counts);
	groups_init(&counts->module_calls, count, counts->calls.count, module_of_callee, counts);
	weigh_modules(counts, costs);
	counts->shares = xcalloc(count, sizeof *counts->shares);
	for (name_id module = 0; module < count; module++)
		if (groups_get(&counts->module_functions, module).count)
			counts->shares[counts->share_count++] = (struct module_share){
				names_text(&counts->modules, module), costs[module],
				&counts->modules.entries[module], 0};
	free(costs);
}

void name_counts_release(struct name_counts *counts)
{
	names_release(&counts->modules);
	names_release(&counts->names);
	free(counts->functions);
	map_release(&counts->positions);
	map_release(&counts->calls);
	free(counts->shares);
	groups_release(&counts->module_functions);
	groups_release(&counts->module_calls);
}

name_id name_counts_module_of(const struct name_counts *counts, const struct module_share *share)
{
	return (name_id)((const struct name *)share->module - counts->modules.entries);
}

/* The share of UNKNOWN_MODULE, if no other could be meant. */
static const struct module_share *only_choice(const struct name_counts *counts, const char *wanted)
{
	const struct module_share *unknown = NULL;

	for (size_t i = 0; i < counts->share_count; i++) {
		const char *path = counts->shares[i].path;

		if (equal(path, UNKNOWN_MODULE))
			unknown = &counts->shares[i];
		else if (module_is_orderable(path) || (wanted && module_matches(path, wanted)))
			return NULL;
	}
	return unknown;
}

name_id name_counts_choose(struct name_counts *counts, const char *wanted, const char *input,
			   struct error *error)
{
	const struct module_share *share = only_choice(counts, wanted);

	if (!share)
		share = modules_choose(counts->shares, counts->share_count, wanted, input, error);
	return share ? name_counts_module_of(counts, share) : NONE;
}

const char *name_counts_path(const struct name_counts *counts, name_id module)
{
	const char *path = names_text(&counts->modules, module);

	return equal(path, UNKNOWN_MODULE) ? NULL : path;
}

/* Fills in the profile's name for each function, and adds its cost. */
static void add_functions(const struct name_counts *counts, struct group functions,
			  struct map *names, struct profile *profile)
{
	for (size_t i = 0; i < functions.count; i++) {
		const struct name_counts_function *function =
			&counts->functions[functions.members[i]];
		const struct name *text = &counts->names.entries[function->name];
		const name_id name = profile_name(profile, text->text, text->length);

		*map_at(names, functions.members[i], 0) = name;
		profile_add_cost(profile, profile_frame(profile, name), NO_LOCATION,
				 function->cost);
		if (function->ran)
			profile_mark_as_run(profile, name);
	}
}

static void add_calls(const struct name_counts *counts, struct group calls, const struct map *names,
		      struct profile *profile)
{
	for (size_t i = 0; i < calls.count; i++) {
		const struct map_entry *call = &counts->calls.entries[calls.members[i]];
		const uint64_t *caller = map_find(names, call->a, 0);
		const name_id callee = (name_id)*map_find(names, call->b, 0);

		if (caller)
			profile_add_named_call(profile, (name_id)*caller, callee, call->value);
		else
			profile_add_entries(profile, NONE, NO_LOCATION, callee, call->value);
	}
}

void name_counts_to_profile(const struct name_counts *counts, name_id module,
			    struct profile *profile)
{
	struct map names = {0};

	add_functions(counts, groups_get(&counts->module_functions, module), &names, profile);
	add_calls(counts, groups_get(&counts->module_calls, module), &names, profile);
	for (size_t i = 0; i < names.count; i++) {
		const uint64_t entries = counts->functions[names.entries[i].a].entries;
		const frame_id frame = profile_frame(profile, (name_id)names.entries[i].value);

		if (entries > profile->frames[frame].head)
			profile->frames[frame].head = entries;
	}
	map_release(&names);
}

static void warn_of_foreign_cost(const struct name_counts *counts, const char *input)
{
	double total = 0, foreign = 0;

	for (size_t i = 0; i < counts->function_count; i++) {
		const struct name_counts_function *function = &counts->functions[i];

		total += (double)function->cost;
		if (equal(names_text(&counts->modules, function->module), FOREIGN_MODULE))
			foreign += (double)function->cost;
	}
	if (foreign > 0)
		diag_warn("%s: dropped %.1f%% of the cost, in the kernel, JIT or unknown code",
			  input, 100 * foreign / total);
}

bool name_counts_convert(struct name_counts *counts, struct naming naming, struct profile *profile,
			 struct error *error)
{
	name_counts_close(counts);

	const name_id module = name_counts_choose(counts, naming.binary, naming.input, error);

	if (module == NONE)
		return false;
	warn_of_foreign_cost(counts, naming.input);
	naming.module = name_counts_path(counts, module);
	name_counts_to_profile(counts, module, profile);
	return profile_finish_names(profile, &naming, error);
}
