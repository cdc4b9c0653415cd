#include "import/perf-script/resolve.h"

#include "import/common/remangle.h"
#include "import/perf-script/address-translation.h"
#include "sampling/count.h"

static struct group of_module(const struct groups *groups, const struct module *module)
{
	return groups_get(groups, module->number + (size_t)1);
}

/* Notes that the point's function ran. NONE if it has no name, or is in another module. */
static name_id function_at(const struct frame_counts *counts, uint64_t position,
			   const struct module *module, struct profile *profile)
{
	const struct point *point = position == NONE ? NULL : &counts->points[position];

	if (!point || point->module != module || point->symbol == NONE)
		return NONE;

	const struct name symbol = counts->symbols.entries[point->symbol];
	const name_id name = profile_name(profile, symbol.text, symbol.length);

	profile_mark_as_run(profile, name);
	return name;
}

static void add_named_call(const struct frame_counts *counts, const struct map_entry *call,
			   const struct module *module, struct profile *profile)
{
	const name_id caller = function_at(counts, call->a, module, profile);
	const name_id callee = function_at(counts, call->b, module, profile);

	if (caller != NONE && callee != NONE)
		profile_add_named_call(profile, caller, callee, call->value);
}

uint64_t resolve_by_name(const struct frame_counts *counts, const struct module *module,
			 struct profile *profile)
{
	const struct group points = of_module(&counts->module_points, module);
	const struct group calls = of_module(&counts->module_calls, module);
	const struct group branches = of_module(&counts->module_branches, module);
	uint64_t nameless = 0;

	for (size_t i = 0; i < points.count; i++) {
		const struct point *point = &counts->points[points.members[i]];
		const name_id name =
			point->seen ? function_at(counts, points.members[i], module, profile)
				    : NONE;

		if (name == NONE)
			nameless = count_add(nameless, point->cost);
		else if (point->cost)
			profile_add_cost(profile, profile_frame(profile, name), NO_LOCATION,
					 point->cost);
	}
	for (size_t i = 0; i < calls.count; i++)
		add_named_call(counts, &counts->calls.entries[calls.members[i]], module, profile);
	for (size_t i = 0; i < branches.count; i++) {
		const struct map_entry *branch = &counts->branches.entries[branches.members[i]];

		if (counts->points[branch->b].offset == 0)
			add_named_call(counts, branch, module, profile);
	}
	return nameless;
}

/* addresses has the link-time addresses of the module's points. */
static struct code_address code_at(struct module *module, const struct map *addresses,
				   uint64_t point, int shift)
{
	const uint64_t *address = map_find(addresses, point, 0);
	size_t length;
	const unsigned char *code =
		address ? binary_bytes(&module->binary, *address + (uint64_t)shift, &length) : NULL;

	return (struct code_address){
		module,
		code ? module_place(module, (uint64_t)(code - module->binary.image)) : NONE};
}

/* Returns the cost that has no address in the module. */
static uint64_t add_costs(const struct frame_counts *counts, struct module *module,
			  const struct map *addresses)
{
	const struct group points = of_module(&counts->module_points, module);
	uint64_t unplaced = 0;

	for (size_t i = 0; i < points.count; i++) {
		const struct point *point = &counts->points[points.members[i]];

		if (!point->seen)
			continue;

		const struct code_address at = code_at(module, addresses, points.members[i], 0);

		count_presence(at);
		if (at.place == NONE)
			unplaced = count_add(unplaced, point->cost);
		else if (point->cost)
			address_counts_add_cost(&module->counts, module->places[at.place].address,
						point->cost);
	}
	return unplaced;
}

/*
 * perf prints a return address; or the byte before it, if it did the unwinding; or the start of
 * the call, if the stack came from branch records. The code at the callers shows which.
 */
static void add_calls(const struct frame_counts *counts, struct module *module,
		      const struct map *addresses)
{
	const int across_call = 4; /* from the first byte of an x86 call to its last */
	const struct group calls = of_module(&counts->module_calls, module);
	size_t before = 0, after = 0;

	for (size_t i = 0; i < calls.count; i++) {
		const uint64_t caller = counts->calls.entries[calls.members[i]].a;

		before += code_address_ends_call(code_at(module, addresses, caller, across_call));
		after += code_address_ends_call(code_at(module, addresses, caller, -1)) ||
			 code_address_ends_call(code_at(module, addresses, caller, 0));
	}
	for (size_t i = 0; i < calls.count; i++) {
		const struct map_entry *call = &counts->calls.entries[calls.members[i]];
		struct code_address site =
			code_at(module, addresses, call->a, before > after ? across_call : 0);

		if (!code_address_ends_call(site))
			site = code_at(module, addresses, call->a, before > after ? 0 : -1);
		count_presence(site);
		count_call(site, code_at(module, addresses, call->b, 0), call->value, i + 1);
	}
}

bool resolve_by_address(const struct frame_counts *counts, struct module *module,
			uint64_t *unplaced)
{
	const struct group branches = of_module(&counts->module_branches, module);
	struct map addresses = {0};
	const bool fits = translate_addresses(counts, of_module(&counts->module_points, module),
					      &module->binary, &addresses);

	if (fits) {
		*unplaced = add_costs(counts, module, &addresses);
		add_calls(counts, module, &addresses);
	}
	for (size_t i = 0; fits && i < branches.count; i++) {
		const struct map_entry *branch = &counts->branches.entries[branches.members[i]];

		count_branch(code_at(module, &addresses, branch->a, 0),
			     code_at(module, &addresses, branch->b, 0), branch->value);
	}
	for (size_t i = 0; fits && i < counts->ranges.count; i++) {
		const struct map_entry *range = &counts->ranges.entries[i];

		count_range(code_at(module, &addresses, range->a, 0),
			    code_at(module, &addresses, range->b, 0), range->value);
	}
	map_release(&addresses);
	return fits;
}
