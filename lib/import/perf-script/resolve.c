#include "import/perf-script/resolve.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "import/common/remangle.h"
#include "import/perf-script/address-translation.h"
#include "sampling/count.h"

struct grouping {
	const struct frame_counts *counts;
	const struct map *map;
	bool by_second;
};

/* A point of a skipped sample may have no module. Its key is 0, and a module's its number + 1. */
static size_t key_of_point(const void *context, size_t position)
{
	const struct module *module =
		((const struct frame_counts *)context)->points[position].module;

	return module ? module->number + (size_t)1 : 0;
}

static size_t key_of_entry(const void *context, size_t position)
{
	const struct grouping *grouping = context;
	const struct map_entry *entry = &grouping->map->entries[position];

	return key_of_point(grouping->counts, (size_t)(grouping->by_second ? entry->b : entry->a));
}

static struct group of_module(const struct groups *groups, const struct module *module)
{
	return groups_get(groups, module->number + (size_t)1);
}

void by_module_init(struct by_module *text, const struct frame_counts *counts, size_t module_count)
{
	const size_t keys = module_count + 1;

	text->counts = counts;
	groups_init(&text->points, keys, counts->count, key_of_point, counts);
	groups_init(&text->costs, keys, counts->costs.count, key_of_entry,
		    &(struct grouping){counts, &counts->costs, false});
	groups_init(&text->calls, keys, counts->calls.count, key_of_entry,
		    &(struct grouping){counts, &counts->calls, false});
	groups_init(&text->branches_from, keys, counts->branches.count, key_of_entry,
		    &(struct grouping){counts, &counts->branches, false});
	groups_init(&text->branches_to, keys, counts->branches.count, key_of_entry,
		    &(struct grouping){counts, &counts->branches, true});
}

void by_module_release(struct by_module *text)
{
	groups_release(&text->points);
	groups_release(&text->costs);
	groups_release(&text->calls);
	groups_release(&text->branches_from);
	groups_release(&text->branches_to);
}

/* Calls handle with each of the module's entries in a map. */
static void each(const struct groups *groups, const struct map *map, const struct module *module,
		 void (*handle)(void *context, const struct map_entry *entry), void *context)
{
	const struct group group = of_module(groups, module);

	for (size_t i = 0; i < group.count; i++)
		handle(context, &map->entries[group.members[i]]);
}

struct handlers {
	void (*cost)(void *context, const struct map_entry *entry);
	void (*call)(void *context, const struct map_entry *entry);
	void (*branch)(void *context, const struct map_entry *entry);
	void (*target)(void *context, const struct map_entry *entry);
};

static void handle_counts(const struct by_module *text, const struct module *module,
			  const struct handlers *handlers, void *context)
{
	each(&text->costs, &text->counts->costs, module, handlers->cost, context);
	each(&text->calls, &text->counts->calls, module, handlers->call, context);
	each(&text->branches_from, &text->counts->branches, module, handlers->branch, context);
	each(&text->branches_to, &text->counts->branches, module, handlers->target, context);
}

struct by_names {
	const struct frame_counts *counts;
	const struct module *module;
	struct profile *profile;
	uint64_t nameless;
};

/* Notes that the point's function ran. NONE if it has no name, or is in another module. */
static name_id function_at(struct by_names *state, uint64_t position)
{
	const struct point *point = position == NONE ? NULL : &state->counts->points[position];

	if (!point || point->module != state->module || point->symbol == NONE)
		return NONE;

	const struct name symbol = state->counts->symbols.entries[point->symbol];
	const name_id name = profile_name(state->profile, symbol.text, symbol.length);

	profile_mark_as_run(state->profile, name);
	return name;
}

static void name_cost(void *context, const struct map_entry *cost)
{
	struct by_names *state = context;
	const name_id name = function_at(state, cost->a);

	if (name == NONE)
		state->nameless = count_add(state->nameless, cost->value);
	else if (cost->value)
		profile_add_cost(state->profile, profile_frame(state->profile, name), NO_LOCATION,
				 cost->value);
}

static void name_call(void *context, const struct map_entry *call)
{
	struct by_names *state = context;
	const name_id caller = function_at(state, call->a), callee = function_at(state, call->b);

	if (caller != NONE && callee != NONE)
		profile_add_named_call(state->profile, caller, callee, call->value);
}

static void name_branch(void *context, const struct map_entry *branch)
{
	struct by_names *state = context;

	if (state->counts->points[branch->b].offset == 0)
		name_call(state, branch);
	else
		function_at(state, branch->a);
}

static void name_target(void *context, const struct map_entry *branch)
{
	function_at(context, branch->b);
}

uint64_t resolve_by_name(const struct by_module *text, const struct module *module,
			 struct profile *profile)
{
	static const struct handlers handlers = {name_cost, name_call, name_branch, name_target};
	struct by_names state = {text->counts, module, profile, 0};

	handle_counts(text, module, &handlers, &state);
	return state.nameless;
}

struct by_addresses {
	struct module *module;
	struct map addresses; /* by point */
	uint64_t unplaced, stamp;
	size_t before_call, after_call; /* the callers that were printed there */
};

static struct code_address code_address_at(struct by_addresses *state, uint64_t point, int shift)
{
	const uint64_t *address = map_find(&state->addresses, point, 0);
	struct module *module = state->module;
	size_t length;
	const unsigned char *code =
		address ? binary_bytes(&module->binary, *address + (uint64_t)shift, &length) : NULL;

	return (struct code_address){
		module,
		code ? module_place(module, (uint64_t)(code - module->binary.image)) : NONE};
}

static void place_cost(void *context, const struct map_entry *cost)
{
	struct by_addresses *state = context;
	const struct code_address at = code_address_at(state, cost->a, 0);

	count_presence(at);
	if (at.place == NONE)
		state->unplaced = count_add(state->unplaced, cost->value);
	else if (cost->value)
		address_counts_add_cost(&at.module->counts, at.module->places[at.place].address,
					cost->value);
}

/* From the first byte of an x86 call to its last. */
enum {
	ACROSS_CALL = 4
};

static void note_call_position(void *context, const struct map_entry *call)
{
	struct by_addresses *state = context;

	state->before_call += code_address_ends_call(code_address_at(state, call->a, ACROSS_CALL));
	state->after_call += code_address_ends_call(code_address_at(state, call->a, -1)) ||
			     code_address_ends_call(code_address_at(state, call->a, 0));
}

/*
 * perf prints a return address; or the byte before it, if it did the unwinding; or the start of
 * the call, if the stack came from branch records.
 */
static void place_call(void *context, const struct map_entry *call)
{
	struct by_addresses *state = context;
	const bool at_start = state->before_call > state->after_call;
	const struct code_address direct =
		code_address_at(state, call->a, at_start ? ACROSS_CALL : 0);
	const struct code_address site =
		code_address_ends_call(direct) ? direct
					       : code_address_at(state, call->a, at_start ? 0 : -1);

	count_presence(site);
	count_call(site, code_address_at(state, call->b, 0), call->value, ++state->stamp);
}

static void place_branch(void *context, const struct map_entry *branch)
{
	count_branch(code_address_at(context, branch->a, 0), code_address_at(context, branch->b, 0),
		     branch->value);
}

static void place_target(void *context, const struct map_entry *branch)
{
	count_presence(code_address_at(context, branch->b, 0));
}

bool resolve_by_address(const struct by_module *text, struct module *module, uint64_t *unplaced)
{
	static const struct handlers handlers = {place_cost, place_call, place_branch,
						 place_target};
	struct by_addresses state = {.module = module};
	const bool fits = translate_addresses(text->counts, of_module(&text->points, module),
					      &module->binary, &state.addresses);

	if (fits) {
		each(&text->calls, &text->counts->calls, module, note_call_position, &state);
		handle_counts(text, module, &handlers, &state);
	}
	map_release(&state.addresses);
	*unplaced = state.unplaced;
	return fits;
}
