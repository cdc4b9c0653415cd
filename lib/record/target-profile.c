#include "record/target-profile.h"

#include <stdlib.h>

#include "base/number.h"
#include "binary/calls/return-address.h"
#include "binary/package.h"
#include "import/common/count-estimate.h"
#include "profile/symbol.h"
#include "resolve/unresolved.h"
#include "sampling/count.h"

uint64_t target_activity(const struct module *module)
{
	if (!module->counted)
		return 0;

	uint64_t activity = count_add(module->cost, module->sightings > 0);

	for (size_t i = 0; i < module->binary.function_count; i++)
		activity = count_add(activity, module->coverage->functions[i].runs);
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

static void find_static_calls(struct module *module)
{
	for (size_t i = 0; i < module->place_count; i++)
		if (module->places[i].seen && module->places[i].function != NONE)
			static_callees_request(&module->coverage->callees, &module->binary,
					       module->places[i].function);
	static_callees_find(&module->coverage->callees, SIZE_MAX);
}

static bool was_entered(const struct module *module, uint64_t address)
{
	const struct binary *binary = &module->binary;

	return module->coverage->functions[binary_function_at(binary, address) - binary->functions]
		.runs;
}

/*
 * Sampled edges come first, then those of first calls, and last the ones that only exist. Of
 * those, any to a function that ran would tell a merge nothing, and they are over half the text.
 */
static void add_edges(struct module *module)
{
	struct address_counts *counts = &module->counts;
	struct edges edges = {&module->binary, counts, &module->coverage->callees.sites,
			      .seen = {0}};

	find_static_calls(module);
	note_sampled_edges(&edges);
	for (size_t i = 0; i < module->coverage->first_calls.count; i++) {
		const struct map_entry *call = &module->coverage->first_calls.entries[i];

		add_first_call(&edges, call->a, binary_function_at(edges.binary, call->b));
	}
	for (size_t i = 0; i < edges.static_sites->count; i++) {
		const struct map_entry *call = &edges.static_sites->entries[i];

		if (!was_entered(module, call->b) && !map_find(&edges.seen, call->a, call->b))
			address_counts_add_call(counts, call->value, call->b, 0);
	}
	map_release(&edges.seen);
}

static void add_coverage(const struct module *module, struct profile *profile)
{
	const struct coverage *coverage = module->coverage;

	for (size_t i = 0; i < module->binary.function_count; i++) {
		const struct function_coverage *covered = &coverage->functions[i];
		const struct symbol *function = &module->binary.functions[i];

		if (!covered->runs || symbol_is_plt_stub(function))
			continue;
		profile_add_coverage(
			profile,
			coverage->unresolved
				? unresolved_entry(profile, &module->binary, function->address)
				: profile_function(profile, function->name),
			(uint32_t)count_scale(covered->runs, SHARE_ONE, coverage->runs),
			(uint32_t)count_scale(covered->rank_sum, 1, covered->runs));
	}
}

/* As module_mark_seen does with names. */
static void mark_seen_addresses(const struct module *module, struct profile *profile)
{
	for (size_t i = 0; i < module->place_count; i++) {
		if (!module->places[i].seen)
			continue;

		const frame_id entry =
			unresolved_entry(profile, &module->binary, module->places[i].address);

		profile_mark_as_run(profile, profile->frames[entry].name);
	}
}

static void add_executions(const struct module *module, const struct covered_block *blocks,
			   size_t count, struct profile *profile)
{
	const struct binary *binary = &module->binary;
	struct execution_counts counts = {0};

	counts_estimate(&counts, &module->counts, blocks, count, binary);
	if (module->coverage->unresolved) {
		mark_seen_addresses(module, profile);
		unresolved_add_executions(profile, binary, &counts);
	} else {
		profile_add_block_functions(profile, binary, blocks, count);
		module_mark_seen(module, profile);
		execution_counts_to_profile(&counts, binary, profile);
	}
	execution_counts_release(&counts);
}

static void add_counts_and_blocks(const struct module *module, bool lines, struct profile *profile)
{
	const struct coverage *coverage = module->coverage;
	const struct binary *binary = &module->binary;
	size_t count;
	struct covered_block *blocks = coverage_blocks(coverage, &count);

	/* The unresolved form has no place for blocks that coverage did not find. */
	if (coverage->counts && (count || !coverage->unresolved)) {
		add_executions(module, blocks, count, profile);
	} else if (coverage->unresolved) {
		mark_seen_addresses(module, profile);
		unresolved_add_counts(profile, binary, &module->counts);
		unresolved_add_blocks(profile, binary, blocks, count);
	} else {
		profile_add_block_functions(profile, binary, blocks, count);
		module_to_profile(module, lines, profile);
		if (count)
			block_coverage_to_profile(blocks, count, binary,
						  lines && coverage->blocks.mode == BLOCKS_ALL,
						  profile);
	}
	free(blocks);
}

static void describe(const struct module *module, struct profile *profile)
{
	const struct coverage *coverage = module->coverage;
	const bool sampled = coverage->sampled_runs;

	profile_set_origin(profile, "prof-record", sampled ? "cpu-clock" : NULL,
			   meta_get(&profile->meta, "lines") ? "calls"
			   : sampled			     ? "cpu-clock"
							     : "first-calls");
	if (sampled)
		meta_set_count(&profile->meta, "samples", module->samples);
	binary_describe(&module->binary,
			target_is_at_its_path(module) ? PACKAGE_IF_INSTALLED : PACKAGE_NEVER,
			&profile->meta);
	meta_set_count(&profile->meta, "runs",
		       coverage->runs ? coverage->runs : coverage->sampled_runs);
	meta_set_complete(&profile->meta, coverage->runs && !coverage->partial &&
						  !coverage->has_doubtful_labels &&
						  !coverage->has_unknown_code);
	if (meta_complete(&profile->meta))
		meta_set_string(&profile->meta, "coverage",
				coverage->blocks.mode == BLOCKS_ALL ? "blocks" : "functions");
}

bool target_to_profile(struct module *module, bool lines, struct profile *profile,
		       struct error *error)
{
	if (target_was_overwritten(module))
		return fail(error, "%s was overwritten during the recording", module->path);
	add_coverage(module, profile);
	add_edges(module);
	add_counts_and_blocks(module, lines, profile);
	describe(module, profile);
	return true;
}
