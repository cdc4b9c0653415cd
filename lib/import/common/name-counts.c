#include "import/common/name-counts.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"
#include "import/common/address-counts.h"

uint32_t ledger_function(struct ledger *ledger, name_id module, name_id name)
{
	uint64_t *position = map_at(&ledger->positions, module, name);

	if (!*position) {
		GROW(ledger->functions, ledger->function_capacity, ledger->function_count + 1);
		ledger->functions[ledger->function_count] =
			(struct ledger_function){.module = module, .name = name};
		*position = ++ledger->function_count;
	}
	return (uint32_t)(*position - 1);
}

static size_t module_of_function(const void *ledger, size_t function)
{
	return ((const struct ledger *)ledger)->functions[function].module;
}

static size_t module_of_callee(const void *ledger, size_t call)
{
	return module_of_function(ledger,
				  (size_t)((const struct ledger *)ledger)->calls.entries[call].b);
}

/* Where nothing has a cost, the calls that a module makes say how busy it is. */
static void weigh_modules(const struct ledger *ledger, uint64_t *costs)
{
	bool has_costs = false;

	for (size_t i = 0; i < ledger->function_count; i++) {
		const struct ledger_function *function = &ledger->functions[i];

		costs[function->module] = count_add(costs[function->module], function->cost);
		has_costs |= function->cost != 0;
	}
	for (size_t i = 0; !has_costs && i < ledger->calls.count; i++) {
		uint64_t *cost = &costs[ledger->functions[ledger->calls.entries[i].a].module];

		*cost = count_add(*cost, ledger->calls.entries[i].value);
	}
}

void ledger_close(struct ledger *ledger)
{
	const size_t count = ledger->modules.count;
	uint64_t *costs = xcalloc(count, sizeof *costs);

	groups_init(&ledger->module_functions, count, ledger->function_count, module_of_function,
		    ledger);
	groups_init(&ledger->module_calls, count, ledger->calls.count, module_of_callee, ledger);
	weigh_modules(ledger, costs);
	ledger->shares = xcalloc(count, sizeof *ledger->shares);
	for (name_id module = 0; module < count; module++)
		if (groups_get(&ledger->module_functions, module).count)
			ledger->shares[ledger->share_count++] = (struct module_share){
				names_text(&ledger->modules, module), costs[module],
				&ledger->modules.entries[module], 0};
	free(costs);
}

void ledger_release(struct ledger *ledger)
{
	names_release(&ledger->modules);
	names_release(&ledger->names);
	free(ledger->functions);
	map_release(&ledger->positions);
	map_release(&ledger->calls);
	free(ledger->shares);
	groups_release(&ledger->module_functions);
	groups_release(&ledger->module_calls);
}

name_id ledger_module_of(const struct ledger *ledger, const struct module_share *share)
{
	return (name_id)((const struct name *)share->module - ledger->modules.entries);
}

/* The share of UNKNOWN_MODULE, if no other could be meant. */
static const struct module_share *only_choice(const struct ledger *ledger, const char *wanted)
{
	const struct module_share *unknown = NULL;

	for (size_t i = 0; i < ledger->share_count; i++) {
		const char *path = ledger->shares[i].path;

		if (equal(path, UNKNOWN_MODULE))
			unknown = &ledger->shares[i];
		else if (module_is_orderable(path) || (wanted && module_matches(path, wanted)))
			return NULL;
	}
	return unknown;
}

name_id ledger_choose(struct ledger *ledger, const char *wanted, const char *input,
		      struct error *error)
{
	const struct module_share *share = only_choice(ledger, wanted);

	if (!share)
		share = modules_choose(ledger->shares, ledger->share_count, wanted, input, error);
	return share ? ledger_module_of(ledger, share) : NONE;
}

const char *ledger_path(const struct ledger *ledger, name_id module)
{
	const char *path = names_text(&ledger->modules, module);

	return equal(path, UNKNOWN_MODULE) ? NULL : path;
}

/* Fills in the profile's name for each function, and adds its cost. */
static void add_functions(const struct ledger *ledger, struct group functions, struct map *names,
			  struct profile *profile)
{
	for (size_t i = 0; i < functions.count; i++) {
		const struct ledger_function *function = &ledger->functions[functions.members[i]];
		const struct name *text = &ledger->names.entries[function->name];
		const name_id name = profile_name(profile, text->text, text->length);

		*map_at(names, functions.members[i], 0) = name;
		profile_add_cost(profile, profile_frame(profile, name), NO_LOCATION,
				 function->cost);
		if (function->ran)
			profile_mark_as_run(profile, name);
	}
}

static void add_calls(const struct ledger *ledger, struct group calls, const struct map *names,
		      struct profile *profile)
{
	struct map outside = {0};

	for (size_t i = 0; i < calls.count; i++) {
		const struct map_entry *call = &ledger->calls.entries[calls.members[i]];
		const uint64_t *caller = map_find(names, call->a, 0);
		const name_id callee = (name_id)*map_find(names, call->b, 0);

		if (caller)
			profile_add_named_call(profile, (name_id)*caller, callee, call->value);
		else
			map_add(&outside, callee, 0, call->value);
	}
	for (size_t i = 0; i < outside.count; i++)
		profile_add_entries(profile, NONE, NO_LOCATION, (name_id)outside.entries[i].a,
				    outside.entries[i].value);
	map_release(&outside);
}

void ledger_to_profile(const struct ledger *ledger, name_id module, struct profile *profile)
{
	struct map names = {0};

	add_functions(ledger, groups_get(&ledger->module_functions, module), &names, profile);
	add_calls(ledger, groups_get(&ledger->module_calls, module), &names, profile);
	for (size_t i = 0; i < names.count; i++) {
		const uint64_t entries = ledger->functions[names.entries[i].a].entries;
		const frame_id frame = profile_frame(profile, (name_id)names.entries[i].value);

		if (entries > profile->frames[frame].head)
			profile->frames[frame].head = entries;
	}
	map_release(&names);
}

static void warn_of_foreign_cost(const struct ledger *ledger, const char *input)
{
	double total = 0, foreign = 0;

	for (size_t i = 0; i < ledger->function_count; i++) {
		const struct ledger_function *function = &ledger->functions[i];

		total += (double)function->cost;
		if (equal(names_text(&ledger->modules, function->module), FOREIGN_MODULE))
			foreign += (double)function->cost;
	}
	if (foreign > 0)
		diag_warn("%s: dropped %.1f%% of the cost, in the kernel, JIT or unknown code",
			  input, 100 * foreign / total);
}

bool ledger_convert(struct ledger *ledger, struct naming naming, struct profile *profile,
		    struct error *error)
{
	const name_id module = ledger_choose(ledger, naming.binary, naming.input, error);

	if (module == NONE)
		return false;
	warn_of_foreign_cost(ledger, naming.input);
	naming.module = ledger_path(ledger, module);
	ledger_to_profile(ledger, module, profile);
	return profile_finish_names(profile, &naming, error);
}
