#include "import/callgrind/callgrind.h"

#include <inttypes.h>

#include "base/binary-search.h"
#include "base/text.h"
#include "binary/debuginfo.h"
#include "binary/package.h"
#include "import/callgrind/instructions.h"
#include "import/common/name-lookup.h"
#include "import/common/remangle.h"
#include "profile/symbol.h"

static bool name_is_at(const char *name, uint64_t target, const struct binary *binary)
{
	const struct symbol *function = binary_function_at(binary, target);
	uint64_t address;

	/* Without symbols, or as "(below main)", callgrind knew only where it starts. */
	if (name_is_address(name, &address) || equal(name, "_start") ||
	    after_prefix(name, "__libc_start_"))
		return !function || function->address == target ||
		       symbol_is_cold_part(function->name);
	for (size_t i = SEARCH_UP_TO(binary->symbols, binary->symbol_count, address, target);
	     function && i-- && binary->symbols[i].address >= function->address;)
		if (name_matches_symbol(name, binary->symbols[i].name))
			return true;
	return false;
}

/*
 * Callgrind records no build-id, so the names that it gave to call targets are compared with the
 * binary's symbols there. One in a hundred may differ, since its demangler is not ours.
 */
static bool is_build_that_ran(const struct name_counts *counts, const struct map *targets,
			      const struct binary *binary)
{
	size_t mismatches = 0, inside = 0;

	for (size_t i = 0; i < targets->count && mismatches <= targets->count / 100; i++) {
		const struct map_entry *target = &targets->entries[i];

		mismatches +=
			!name_is_at(names_text(&counts->names, counts->functions[target->b].name),
				    target->a, binary);
		inside += binary_function_at(binary, target->a) != NULL;
	}
	return mismatches <= targets->count / 100 && inside > targets->count / 2;
}

static void convert_counts(const struct callgrind *run, name_id module, const struct binary *binary,
			   struct profile *profile)
{
	struct execution_counts counts = {0};

	callgrind_count_instructions(&counts, &run->addresses[module], run->complete, binary);
	execution_counts_to_profile(&counts, binary, profile);
	if (run->complete)
		meta_set_string(&profile->meta, "coverage", "blocks");
	execution_counts_release(&counts);
}

static void convert_addresses(const struct callgrind *run, name_id module,
			      const struct binary *binary, struct profile *profile)
{
	const struct callgrind_addresses *addresses = &run->addresses[module];
	const struct map *entries = &addresses->entries, *costs = &addresses->counts.costs;
	const struct symbol *function;

	for (size_t i = 0; i < entries->count; i++)
		if ((function = binary_function_at(binary, entries->entries[i].a)))
			profile_add_entries(profile, NONE, NO_LOCATION,
					    profile_name_of(profile, function),
					    entries->entries[i].value);
	if (run->wants_counts) {
		convert_counts(run, module, binary, profile);
		return;
	}
	/* A function can run and have none of the chosen event. */
	for (size_t i = 0; i < costs->count; i++)
		if (!costs->entries[i].value &&
		    (function = binary_function_at(binary, costs->entries[i].a)))
			profile_mark_as_run(profile, profile_name_of(profile, function));

	const struct unattributed_counts misses =
		address_counts_to_profile(&addresses->counts, binary, !run->no_lines, profile);

	if (misses.cost || misses.calls)
		diag_warn("%s: dropped %" PRIu64 " %s and %" PRIu64 " calls in no function of %s",
			  run->input, misses.cost, run->event, misses.calls, binary->path);
}

static bool can_use_addresses(const struct callgrind *run, name_id module,
			      const struct binary *binary)
{
	if (!run->wants_addresses || module >= run->address_count ||
	    binary->symbol_source == SYMBOLS_DYNAMIC || !run->addresses[module].targets.count)
		return false;
	if (is_build_that_ran(&run->counts, &run->addresses[module].targets, binary))
		return true;
	if (!run->wants_counts)
		diag_warn("%s: %s is not the build that ran, so going by names and without source "
			  "lines",
			  run->input, binary->path);
	return false;
}

static bool convert_with_file(const struct callgrind *run, name_id module, const char *path,
			      struct profile *profile, struct error *error)
{
	struct binary binary;
	bool ok = true;

	if (!binary_open_profiled(&binary, path, error))
		return false;
	if (can_use_addresses(run, module, &binary)) {
		convert_addresses(run, module, &binary, profile);
	} else if (run->wants_counts) {
		ok = fail(error, "%s: %s is stripped, or is not the build that ran", run->input,
			  path);
	} else {
		name_counts_to_profile(&run->counts, module, profile);
		ok = profile_remangle(profile, &binary, run->input, error);
	}
	if (ok)
		binary_describe(&binary, PACKAGE_IF_INSTALLED, &profile->meta);
	binary_release(&binary);
	return ok;
}

static bool convert(const struct callgrind *run, name_id module, const char *binary,
		    struct profile *profile, struct error *error)
{
	const struct naming naming = {run->input, binary, name_counts_path(&run->counts, module),
				      "run valgrind with --demangle=no"};
	const char *costs = equal(run->event, "Ir") ? "instructions" : run->event;
	bool ok;

	if (naming_has_file(&naming)) {
		ok = convert_with_file(run, module, binary, profile, error);
	} else if (run->wants_counts) {
		ok = convert_with_file(run, module, naming.module, profile, error);
	} else {
		name_counts_to_profile(&run->counts, module, profile);
		ok = profile_finish_names(profile, &naming, error);
	}
	profile_set_origin(profile, "callgrind", costs, run->edges_are_costs ? costs : "calls");
	meta_set_complete(&profile->meta, run->complete);
	return ok;
}

bool callgrind_to_profile(struct callgrind *run, const char *binary, struct profile *profile,
			  struct error *error)
{
	const name_id module = name_counts_choose(&run->counts, binary, run->input, error);

	return module != NONE && convert(run, module, binary, profile, error);
}

/* If the module's file is of no use, its profile is made from the names; but counts cannot be. */
static bool convert_or_fall_back(void *context, const struct module_share *share,
				 struct profile *profile)
{
	const struct callgrind *run = context;
	const name_id module = name_counts_module_of(&run->counts, share);
	struct error error = {0};

	if (!module_is_orderable(share->path))
		return false;

	bool ok = convert(run, module, share->path, profile, &error);

	if (!ok) {
		diag_warn("%s", error.message);
		profile_reset(profile);
		ok = !run->wants_counts && convert(run, module, NULL, profile, &error);
	}
	error_release(&error);
	return ok;
}

bool callgrind_save_all(struct callgrind *run, const char *directory, struct error *error)
{
	size_t saved;

	if (!modules_save_all(run->counts.shares, run->counts.share_count, convert_or_fall_back,
			      run, directory, &saved, error))
		return false;
	return saved ||
	       fail(error, "%s: it names no binary, so convert it without --directory", run->input);
}
