#include "sampling/count.h"

#include "base/number.h"
#include "binary/calls/return-address.h"

static struct place *place_of(struct code_address code)
{
	return code.place != NONE && code.module->counted ? &code.module->places[code.place] : NULL;
}

void count_cost(struct code_address code, uint64_t weight)
{
	const struct place *place = place_of(code);

	code.module->samples++;
	code.module->cost = count_add(code.module->cost, weight);
	if (place)
		address_counts_add_cost(&code.module->counts, place->address, weight);
}

void count_presence(struct code_address code)
{
	struct place *place = place_of(code);

	code.module->sightings++;
	if (place)
		place->seen = true;
}

static uint32_t direct_callee(const struct binary *binary, struct place *site)
{
	if (!site->decoded) {
		const struct symbol *function = function_called_at(binary, site->address);

		if (function)
			site->direct_callee = (uint32_t)(function - binary->functions);
		site->decoded = true;
	}
	return site->direct_callee;
}

bool code_address_ends_call(struct code_address code)
{
	struct place *place = place_of(code);

	return place && direct_callee(&code.module->binary, place) != NONE;
}

static uint32_t find_call(struct module *module, uint64_t site, uint32_t callee)
{
	return edge_dedup_find(&module->dedup, &module->counts.calls, site,
			       module->binary.functions[callee].address);
}

/*
 * A stack lacks the function that was called if that made a tail call, or if frame pointers were
 * followed out of a leaf that keeps none. The call instruction still names it.
 */
void count_call(struct code_address site, struct code_address callee, uint64_t weight,
		uint64_t stack)
{
	struct module *module = site.module;
	struct place *from = place_of(site);
	struct place *to = callee.module == module ? place_of(callee) : NULL;

	if (!from || from->function == NONE)
		return;

	const uint32_t running = to ? to->function : NONE;
	const uint32_t named = direct_callee(&module->binary, from);
	const uint32_t called = named != NONE ? named : running;

	if (called == NONE)
		return;
	if (from->last_callee != called) {
		from->last_callee = called;
		from->last_call = find_call(module, from->address, called);
	}
	edge_dedup_add(&module->dedup, &module->counts.calls, from->last_call, weight, stack);
	if (to && running == called) {
		to->caller = site.place;
		to->caller_call = from->last_call;
	} else if (running != NONE) {
		edge_dedup_add(&module->dedup, &module->counts.calls,
			       find_call(module, module->binary.functions[called].address, running),
			       weight, stack);
	}
}

void count_branch(struct code_address from, struct code_address to, uint64_t weight)
{
	const struct place *site = place_of(from), *target = place_of(to);

	count_presence(from);
	count_presence(to);
	if (site && target && from.module == to.module && target->function != NONE &&
	    target->address == to.module->binary.functions[target->function].address)
		address_counts_add_call(&to.module->counts, site->address, target->address, weight);
}

void count_range(struct code_address first, struct code_address last, uint64_t weight)
{
	const struct place *start = place_of(first), *end = place_of(last);

	if (start && end && first.module == last.module && start->address <= end->address)
		map_add(&first.module->counts.ranges, start->address, end->address, weight);
}

void module_mark_seen(const struct module *module, struct profile *profile)
{
	for (size_t i = 0; i < module->place_count; i++) {
		const struct place *place = &module->places[i];
		const struct symbol *function = place->seen && place->function != NONE
							? &module->binary.functions[place->function]
							: NULL;

		if (function && !symbol_is_plt_stub(function))
			profile_mark_as_run(profile, profile_name_of(profile, function));
	}
}

struct unattributed_counts module_to_profile(const struct module *module, bool lines,
					     struct profile *profile)
{
	module_mark_seen(module, profile);
	return address_counts_to_profile(&module->counts, &module->binary, lines, profile);
}
