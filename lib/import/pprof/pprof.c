#include "import/pprof/pprof.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "binary/debuginfo.h"
#include "binary/package.h"
#include "import/common/name-counts.h"
#include "import/pprof/counts.h"

enum {
	/* Stubs in the PLT always lose a little, which is not worth a warning. */
	NOTABLE_PERCENT = 1
};

/* The module of each location, for the caller to free. Gives the modules their costs. */
static struct module **find_owners(const struct pprof_file *file, struct module_cache *modules)
{
	struct module **owners = xcalloc(file->location_count, sizeof(struct module *));

	for (size_t i = 0; i < file->location_count; i++) {
		const uint32_t at = file->locations[i].mapping;
		const struct pprof_mapping *mapping = at == NONE ? NULL : &file->mappings[at];
		const char *path = mapping ? names_text(&file->names, mapping->path) : "";
		const char *build_id = mapping ? names_text(&file->names, mapping->build_id) : "";

		owners[i] = module_cache_get(modules, *path ? path : UNKNOWN_MODULE,
					     *build_id ? build_id : NULL, NULL);
	}
	for (size_t i = 0; i < file->step_count; i++)
		owners[file->steps[i]]->sightings++;
	for (size_t i = 0; i < file->stack_count; i++) {
		const struct pprof_stack *stack = &file->stacks[i];
		struct module *leaf = owners[file->steps[stack->first_step]];

		leaf->cost = count_add(leaf->cost, stack->weight);
		leaf->samples = count_add(leaf->samples, stack->samples);
	}
	return owners;
}

/* A file that names no binary, as some profilers' exports do not, is all of the wanted one. */
static struct module *choose_module(const struct module_cache *modules, const char *wanted,
				    const char *input, struct error *error)
{
	size_t count;
	struct module_share *shares = module_cache_shares(modules, &count);
	const struct module_share *share =
		count == 1 && equal(shares->path, UNKNOWN_MODULE)
			? shares
			: modules_choose(shares, count, wanted, input, error);
	struct module *module = share ? share->module : NULL;

	free(shares);
	return module;
}

static bool has_names(const struct pprof_selection *selection)
{
	for (size_t i = 0; i < selection->file->location_count; i++)
		if (selection->owners[i] == selection->module &&
		    selection->file->locations[i].line_count)
			return true;
	return false;
}

/* Pyroscope sets them to 0 wherever it has names. */
static bool has_addresses(const struct pprof_selection *selection)
{
	for (size_t i = 0; i < selection->file->location_count; i++)
		if (selection->owners[i] == selection->module &&
		    selection->file->locations[i].address)
			return true;
	return false;
}

/* Names that come with the file are better than the few that a stripped binary has. */
static bool uses_addresses(const struct pprof_selection *selection)
{
	return selection->module->opened &&
	       (!has_names(selection) ||
		(binary_has_every_symbol(&selection->module->binary) && has_addresses(selection)));
}

static bool open_binary(const struct pprof_selection *selection, const char *path,
			struct error *error)
{
	struct module *module = selection->module;
	const char *input = selection->file->input;
	const bool named = has_names(selection);

	module->tried = module->counted = true;
	module->opened = (named ? binary_open : binary_open_profiled)(&module->binary, path, error);
	if (!module->opened)
		return false;
	/* A file that has names needs no symbols, so their lack deserves no complaint. */
	if (named)
		binary_find_symbols(&module->binary, NULL);
	if (module->build_id && module->binary.build_id)
		return is_same_build(module->build_id, module->binary.build_id) ||
		       fail(error,
			    "%s: %s is not the build that ran: its build-id is %s, not %.80s",
			    input, path, module->binary.build_id, module->build_id);
	return !uses_addresses(selection) || pprof_addresses_fit(selection) ||
	       fail(error, "%s: %s is not the build that ran: the addresses do not fit its code",
		    input, path);
}

/* Opens the file that --binary names; or else, if there are only addresses, the recorded one. */
static bool open_binary_if_needed(const struct pprof_selection *selection, const char *wanted,
				  struct error *error)
{
	const char *recorded = selection->module->path;

	if (naming_has_file(&(struct naming){.binary = wanted, .module = recorded}))
		return open_binary(selection, wanted, error);
	if (has_names(selection))
		return true;
	if (input_file_starts_with(recorded, ELFMAG))
		return open_binary(selection, recorded, error);
	return fail(error, "%s: it has only addresses, and %s is not here; give --binary its path",
		    selection->file->input,
		    equal(recorded, UNKNOWN_MODULE) ? "the binary" : recorded);
}

static void describe(const struct module *module, const char *wanted, struct meta *meta)
{
	const char *path = equal(module->path, UNKNOWN_MODULE) ? wanted : module->path;
	const char *build_id = module->build_id;

	if (module->opened)
		binary_describe(&module->binary, PACKAGE_IF_INSTALLED, meta);
	else if (build_id && !build_id[strspn(build_id, "0123456789abcdef")] &&
		 strlen(build_id) <= 2 * BUILD_ID_BYTES)
		meta_set_string(meta, "buildid", build_id);
	if (path)
		meta_set_string(meta, "binary", base_name(path));
	meta_set_count(meta, "samples", module->samples);
}

static bool count(const struct pprof_selection *selection, struct profile *profile,
		  struct error *error)
{
	const struct pprof_file *file = selection->file;
	const struct module *module = selection->module;
	const bool by_address = uses_addresses(selection);
	const char *reason = by_address ? "no function is at those addresses"
					: "it has no names there; give --binary the binary's path";

	profile_set_origin(profile, "pprof", file->event,
			   file->step_count > file->stack_count ? "samples" : NULL);

	const uint64_t dropped =
		(by_address ? pprof_count_addresses : pprof_count_names)(selection, profile);
	const double percent = dropped ? 100 * (double)dropped / (double)module->cost : 0;

	if (!profile->frame_count)
		return fail(error, "%s: dropped all %" PRIu64 " samples in %s: %s", file->input,
			    module->samples, module->path, reason);
	if (percent >= (double)NOTABLE_PERCENT)
		diag_warn("%s: dropped %.1f%% of the cost in %s: %s", file->input, percent,
			  module->path, reason);
	return true;
}

bool pprof_convert(const struct pprof_options *options, struct input *input,
		   struct profile *profile, struct error *error)
{
	struct pprof_file file = {0};
	struct module_cache modules = {0};
	struct pprof_selection selection = {.file = &file, .lines = !options->no_lines};

	if (pprof_file_read(&file, input, options->event, error)) {
		selection.owners = find_owners(&file, &modules);
		selection.module = choose_module(&modules, options->binary, file.input, error);
	}

	const bool ok = selection.module &&
			open_binary_if_needed(&selection, options->binary, error) &&
			count(&selection, profile, error);

	if (ok)
		describe(selection.module, options->binary, &profile->meta);
	free(selection.owners);
	module_cache_release(&modules);
	pprof_file_release(&file);
	return ok;
}
