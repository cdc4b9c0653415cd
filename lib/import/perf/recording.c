#include "import/perf/recording.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"
#include "binary/package.h"
#include "import/common/count-estimate.h"
#include "import/common/remangle.h"
#include "import/perf-data/data.h"
#include "import/perf-script/script.h"

enum {
	/* Stubs in the PLT always lose a little, which is not worth a warning. */
	NOTABLE_PERCENT = 1
};

static struct input *open_recording(const char *path, struct error *error)
{
	struct stat status;

	if (!path || stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
		return input_open(path, error);

	char *inner = xasprintf("%s/data", path);
	struct input *input = input_open(inner, error);

	free(inner);
	return input;
}

/* So that a copy under another name still finds its module. */
static char *build_id_of(const char *path)
{
	struct error ignored = {0};
	struct binary binary;
	char *build_id = NULL;

	if (path && strchr(path, '/') && binary_open(&binary, path, &ignored)) {
		build_id = binary.build_id ? xstrdup(binary.build_id) : NULL;
		binary_release(&binary);
	}
	error_release(&ignored);
	return build_id;
}

static bool read_samples(struct perf_recording *recording, struct input *input, struct error *error)
{
	struct sampler *sampler = &recording->sampler;

	recording->is_text =
		!input_starts_with(input, "PERFILE2") && !input_starts_with(input, "2ELIFREP");
	if (recording->is_text)
		return script_read(input, sampler, &recording->choice, &recording->printed, error);
	recording->wanted_build_id = build_id_of(recording->options.binary);
	sampler->modules.wanted_build_id = recording->wanted_build_id;
	return data_read(input, sampler, &recording->choice, error);
}

static bool is_notable(uint64_t part, uint64_t whole)
{
	return part && 100 * (double)part >= (double)NOTABLE_PERCENT * (double)whole;
}

static void warn_of_covered_code(const struct perf_recording *recording)
{
	const struct module_cache *modules = &recording->sampler.modules;

	for (size_t i = 0; i < modules->count; i++) {
		const struct module *memory = modules->modules[i], *library = memory->covered;

		if (library && library->counted && is_notable(memory->cost, library->cost))
			diag_warn("%s: left out %" PRIu64 " samples in anonymous memory at the "
				  "addresses of %s, which may have been unloaded by then",
				  recording->name, memory->samples, library->path);
	}
}

/* Text without mappings cannot show whose code that is. */
static void warn_of_anonymous_code(const struct perf_recording *recording)
{
	const struct module_cache *modules = &recording->sampler.modules;
	uint64_t nameless = 0, total = 0;

	/* Names there come from a JIT compiler's map file. */
	for (size_t i = 0; i < recording->printed.count; i++) {
		const struct point *point = &recording->printed.points[i];

		if (point->symbol != NONE && point->module && point->module->anonymous)
			return;
	}
	for (size_t i = 0; i < modules->count; i++) {
		total = count_add(total, modules->modules[i]->cost);
		if (modules->modules[i]->anonymous)
			nameless = count_add(nameless, modules->modules[i]->cost);
	}
	if (is_notable(nameless, total))
		diag_warn("%s: %.1f%% of the cost is in anonymous memory; if code was moved there, "
			  "as to huge pages, run perf script with --show-mmap-events",
			  recording->name, 100 * (double)nameless / (double)total);
}

static void warn_of_losses(const struct perf_recording *recording)
{
	const struct sampler *sampler = &recording->sampler;

	warn_of_covered_code(recording);
	if (recording->is_text && !sampler->spaces.mapping_count)
		warn_of_anonymous_code(recording);
	if (sampler->lost)
		diag_warn("%s: the kernel lost %" PRIu64 " records; give perf record a larger -m",
			  recording->name, sampler->lost);
	if (sampler->spaces.ignored)
		diag_warn("%s: ignored %" PRIu64
			  " mappings past the limit, so their samples are unknown",
			  recording->name, sampler->spaces.ignored);
	if (sampler->not_unwound)
		diag_warn("%s: %" PRIu64 " of %" PRIu64 " stacks were not unwound, which takes an "
			  "x86-64 or AArch64 process; use the text of perf script for those",
			  recording->name, sampler->not_unwound, sampler->samples);
}

bool perf_load(struct perf_recording *recording, const char *path, struct error *error)
{
	const struct perf_options *options = &recording->options;
	struct module_cache *modules = &recording->sampler.modules;
	struct input *input = open_recording(path, error);

	if (!input)
		return false;
	recording->name = xstrdup(input_name(input));
	event_choice_want(&recording->choice, options->event);
	modules->symfs = options->symfs;
	modules->wanted = options->shares_only ? "" : options->binary;

	const bool ok = read_samples(recording, input, error) &&
			event_choice_finish(&recording->choice, recording->name, error);

	input_close(input);
	if (ok) {
		warn_of_losses(recording);
		recording->shares = module_cache_shares(modules, &recording->share_count);
	}
	return ok;
}

struct module *perf_choose(struct perf_recording *recording, struct error *error)
{
	const char *wanted = recording->options.binary;

	for (size_t i = 0; i < recording->share_count; i++) {
		struct module *module = recording->shares[i].module;

		if (module->counted && module->build_id &&
		    is_same_build(module->build_id, recording->wanted_build_id))
			wanted = module->path;
	}

	const struct module_share *share = modules_choose(recording->shares, recording->share_count,
							  wanted, recording->name, error);

	if (!share)
		error_set(error, error->status, "%s, in %" PRIu64 " samples", error->message,
			  recording->sampler.samples);
	return share ? share->module : NULL;
}

/* Text is taken at its word unless the user says where the files are. */
static bool needs_file(const struct perf_recording *recording, const struct module *module)
{
	const struct perf_options *options = &recording->options;

	return !recording->is_text || options->symfs || options->counts ||
	       naming_has_file(&(struct naming){.binary = options->binary, .module = module->path});
}

static char *why_nameless(const struct perf_recording *recording, const struct module *module)
{
	if (!module->opened)
		return xstrdup("perf printed no symbol; give --binary the binary's path");
	if (module->binary.symbol_source != SYMBOLS_DYNAMIC)
		return xasprintf("no function is at those addresses%s",
				 recording->is_text ? "; try perf script --show-mmap-events" : "");

	char *advice = package_debug_advice(&module->binary, true);
	char *reason = xasprintf("it is stripped; %s", advice);

	free(advice);
	return reason;
}

static bool check_dropped(const struct perf_recording *recording, const struct module *module,
			  const struct profile *profile, uint64_t dropped, struct error *error)
{
	const double percent = dropped ? 100 * (double)dropped / (double)module->cost : 0;

	if (profile->frame_count && !is_notable(dropped, module->cost))
		return true;

	char *reason = why_nameless(recording, module);

	if (profile->frame_count)
		diag_warn("%s: dropped %.1f%% of the cost in %s: %s", recording->name, percent,
			  module->path, reason);
	else
		error_set(error, STATUS_BAD_INPUT,
			  "%s: read %" PRIu64 " samples, and dropped all %" PRIu64 " in %s: %s",
			  recording->name, recording->sampler.samples, module->samples,
			  module->path, reason);
	free(reason);
	return profile->frame_count;
}

static bool from_names(const struct perf_recording *recording, const struct module *module,
		       struct profile *profile, struct error *error)
{
	const struct naming naming = {
		.input = recording->name,
		.module = module->path,
		.advice = "run perf script with --no-demangle",
	};
	const uint64_t nameless = resolve_by_name(&recording->printed, module, profile);

	if (!check_dropped(recording, module, profile, nameless, error))
		return false;
	if (!module->opened && nameless > module->cost / 2)
		meta_set_exported(&profile->meta);
	if (!module->opened)
		return profile_finish_names(profile, &naming, error);
	if (!profile_remangle(profile, &module->binary, recording->name, error))
		return false;
	diag_warn("%s: going by names alone, as its addresses do not fit %s; that may be another "
		  "build, or perf script may need -F +symoff,+dso",
		  recording->name, module->binary.path);
	return true;
}

/* Returns the cost that is in no function. */
static uint64_t add_counts(const struct module *module, struct profile *profile)
{
	const struct map *costs = &module->counts.costs;
	struct execution_counts counts = {0};
	uint64_t missed = 0;

	for (size_t i = 0; i < costs->count; i++)
		if (!binary_function_at(&module->binary, costs->entries[i].a))
			missed = count_add(missed, costs->entries[i].value);
	module_mark_seen(module, profile);
	counts_estimate(&counts, &module->counts, NULL, 0, &module->binary);
	execution_counts_to_profile(&counts, &module->binary, profile);
	execution_counts_release(&counts);
	return missed;
}

bool perf_to_profile(struct perf_recording *recording, struct module *module,
		     struct profile *profile, struct error *error)
{
	const struct sampler *sampler = &recording->sampler;
	const char *edges = sampler->with_branches ? "branches"
			    : sampler->with_stack  ? "samples"
						   : NULL;
	uint64_t unplaced = 0;

	if ((needs_file(recording, module) || !module->counted) && !module_binary(module))
		return fail(error, "%s: %s", recording->name, module->failure.message);
	profile_set_origin(profile, "perf", event_choice_name(&recording->choice), edges);
	meta_set_count(&profile->meta, "samples", module->samples);
	if (!recording->is_text ||
	    (module->opened && resolve_by_address(&recording->printed, module, &unplaced))) {
		const uint64_t missed =
			recording->options.counts
				? add_counts(module, profile)
				: module_to_profile(module, !recording->options.no_lines, profile)
					  .cost;

		if (!check_dropped(recording, module, profile, count_add(unplaced, missed), error))
			return false;
	} else if (recording->options.counts) {
		return fail(error,
			    "%s: --counts needs addresses that fit %s; that may be another build, "
			    "or perf script may need -F +symoff,+dso",
			    recording->name, module->binary.path);
	} else if (!from_names(recording, module, profile, error)) {
		return false;
	}
	if (module->opened) {
		binary_describe(&module->binary, PACKAGE_IF_INSTALLED, &profile->meta);
		/* A cache has the file under another name, which is not the one to publish. */
		meta_set_string(&profile->meta, "binary", base_name(module->path));
	} else if (recording->is_text && equal(module->path, MODULE_UNNAMED)) {
		meta_remove(&profile->meta, "binary");
	}
	return true;
}

static bool convert_or_warn(void *recording, const struct module_share *share,
			    struct profile *profile)
{
	struct module *module = share->module;
	struct error error = {0};
	const bool ok = module->counted && perf_to_profile(recording, module, profile, &error);

	if (error.status)
		diag_warn("%s", error.message);
	error_release(&error);
	return ok;
}

bool perf_save_all(struct perf_recording *recording, const char *directory, struct error *error)
{
	size_t saved;

	if (!modules_save_all(recording->shares, recording->share_count, convert_or_warn, recording,
			      directory, &saved, error))
		return false;
	return saved ||
	       fail(error, "%s: read %" PRIu64 " samples, but no module gave a profile; see --list",
		    recording->name, recording->sampler.samples);
}

void perf_release(struct perf_recording *recording)
{
	frame_counts_release(&recording->printed);
	event_choice_release(&recording->choice);
	sampler_release(&recording->sampler);
	free(recording->shares);
	free(recording->wanted_build_id);
	free(recording->name);
}
