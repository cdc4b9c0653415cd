#include "record/target-profile.h"

#include "base/number.h"
#include "binary/calls/return-address.h"
#include "binary/debuginfo.h"
#include "binary/package.h"
#include "profile/symbol.h"
#include "sampling/count.h"

uint64_t target_activity(const struct target *target)
{
	const struct module *module = target->module;
	uint64_t activity = module ? count_add(module->cost, module->sightings > 0) : 0;

	for (size_t i = 0; target->wanted && i < target->binary.function_count; i++)
		activity = count_add(activity, target->coverage[i].runs);
	return activity;
}

struct edges {
	const struct binary *binary;
	struct address_counts *counts;
	const struct map *static_sites;
	struct map seen; /* the addresses of each caller and callee that have a count */
};

static void note_sampled_edges(struct edges *edges)
{
	for (size_t i = 0; i < edges->counts->calls.count; i++) {
		const struct map_entry *call = &edges->counts->calls.entries[i];
		const struct symbol *caller = binary_function_at(edges->binary, call->a);

		if (caller)
			*map_at(&edges->seen, caller->address, call->b) = true;
	}
}

static void add_first_call(struct edges *edges, uint64_t site, const struct symbol *callee)
{
	const struct symbol *caller = binary_function_at(edges->binary, site);
	const struct symbol *named = function_called_at(edges->binary, site);

	/* A cold part is entered with anything on top of the stack. */
	if (!caller || symbol_is_cold_part(callee->name) || symbol_is_plt_stub(callee))
		return;
	/* A function that was jumped to returns to the caller of the one that jumped. */
	if (named && named != callee && !symbol_is_plt_stub(named)) {
		const uint64_t *jump =
			map_find(edges->static_sites, named->address, callee->address);

		caller = named;
		site = jump ? *jump : named->address;
	}

	uint64_t *seen = map_at(&edges->seen, caller->address, callee->address);

	if (!*seen)
		address_counts_add_call(edges->counts, site, callee->address, 1);
	*seen = true;
}

static void find_static_calls(struct target *target)
{
	const struct module *module = target->module;

	for (size_t i = 0; module && i < module->place_count; i++)
		if (module->places[i].seen && module->places[i].function != NONE)
			callees_ask(&target->callees, &target->binary, module->places[i].function);
	callees_find(&target->callees, SIZE_MAX);
}

static bool was_entered(const struct target *target, uint64_t address)
{
	const struct binary *binary = &target->binary;

	return target->coverage[binary_function_at(binary, address) - binary->functions].runs;
}

/*
 * Sampled edges come first, then those of first calls, and last the ones that only exist. Of
 * those, any to a function that ran would tell a merge nothing, and they are over half the text.
 */
static void add_edges(struct target *target, struct address_counts *counts)
{
	struct edges edges = {&target->binary, counts, &target->callees.sites, .seen = {0}};

	find_static_calls(target);
	note_sampled_edges(&edges);
	for (size_t i = 0; i < target->first_calls.count; i++) {
		const struct map_entry *call = &target->first_calls.entries[i];

		add_first_call(&edges, call->a, binary_function_at(edges.binary, call->b));
	}
	for (size_t i = 0; i < edges.static_sites->count; i++) {
		const struct map_entry *call = &edges.static_sites->entries[i];

		if (!was_entered(target, call->b) && !map_find(&edges.seen, call->a, call->b))
			address_counts_add_call(counts, call->value, call->b, 0);
	}
	map_release(&edges.seen);
}

/* Of statics that share a name, the one that ran most speaks for all; then the earliest. */
static void add_coverage(const struct target *target, struct profile *profile)
{
	for (size_t i = 0; i < target->binary.function_count; i++) {
		const struct coverage *coverage = &target->coverage[i];

		if (!coverage->runs || symbol_is_plt_stub(&target->binary.functions[i]))
			continue;

		const frame_id frame = profile_function(profile, target->binary.functions[i].name);
		struct facts *facts = &profile->frames[frame].facts;
		const uint32_t ran = (uint32_t)count_scale(coverage->runs, SHARE_ONE, target->runs);
		const uint32_t first = (uint32_t)count_scale(coverage->places, 1, coverage->runs);

		if (facts->ran == NONE || ran > facts->ran ||
		    (ran == facts->ran && first < facts->first)) {
			facts->ran = ran;
			facts->first = first;
		}
	}
}

static void describe(const struct target *target, struct profile *profile)
{
	const bool sampled = target->module;

	profile_set_origin(profile, "prof-record", sampled ? "cpu-clock" : NULL,
			   sampled ? "cpu-clock" : "first-calls");
	binary_describe(&target->binary, PACKAGE_IF_INSTALLED, &profile->meta);
	meta_set_count(&profile->meta, "runs", target->runs ? target->runs : target->sampled_runs);
	if (target->runs && !target->partial && !target->has_doubtful_labels &&
	    binary_has_every_symbol(&target->binary))
		meta_set(&profile->meta, "complete", "true");
}

bool target_to_profile(struct target *target, bool lines, struct profile *profile,
		       struct error *error)
{
	struct module *module = target->module;
	struct address_counts unsampled = {0};

	if (target_was_overwritten(target))
		return fail(error, "%s was overwritten during the recording", target->path);
	add_coverage(target, profile);
	add_edges(target, module ? &module->counts : &unsampled);
	if (module)
		module_to_profile(module, lines, profile);
	else
		address_counts_to_profile(&unsampled, &target->binary, lines, profile);
	address_counts_release(&unsampled);
	describe(target, profile);
	return true;
}
