#include "link/ordered-link.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/paths.h"
#include "base/text.h"
#include "link/coverage.h"
#include "link/inputs.h"
#include "link/linker.h"
#include "link/predicted-output.h"
#include "profile/read.h"
#include "profile/symbol.h"

#define GCC_OPTIONS "COLLECT_GCC_OPTIONS"

/* Percentages of functions. */
enum {
	SAME_BUILD_FROM = 95, /* of the profile's, that a build has unchanged */
	RELINK_FROM = 5,      /* of a matched order's, that the first link was not given */
	MISPREDICTED_FROM =
		1, /* of the profile's, that the output has and its inputs did not show */
};

enum {
	OLD_LD_VERIFIED = 1000
};

struct attempt {
	struct link *link;
	struct profile profile;
	struct graph graph;
	enum order_format format;
	struct names listed; /* the order that was last written */
	bool all_inputs_found;
	struct prediction prediction;
	struct coverage predicted; /* zero unless the order was chosen by the prediction */
};

static bool run(struct link *link, struct string_list *arguments, struct error *error)
{
	link->refused = !linker_process_run(&link->process, arguments, MESSAGES_HELD);
	string_list_release(arguments);
	return !link->refused || fail(error, "the linker fails when it is given an order");
}

/* Only the start of an order reaches an old GNU ld. */
static size_t count_reaching_linker(const struct attempt *attempt, const struct order *order)
{
	return attempt->format == FORMAT_OLD_LD_SCRIPT && order->count > OLD_LD_VERIFIED
		       ? OLD_LD_VERIFIED
		       : order->count;
}

static void remember_order(struct attempt *attempt, const struct order *order)
{
	names_release(&attempt->listed);
	for (size_t i = 0; i < count_reaching_linker(attempt, order); i++)
		if (!symbol_is_start_code(order_name(order, i)))
			names_intern(&attempt->listed, order_name(order, i),
				     strlen(order_name(order, i)));
}

/* lld orders only within an output section, and unless told makes one of each .ltext.NAME. */
static bool must_join_ltext(const struct attempt *attempt)
{
	return attempt->format == FORMAT_SYMBOLS && attempt->link->objects.large;
}

static bool write_scratch(struct linker_process *process, enum scratch_file file,
			  const struct order *order, enum order_format format, struct error *error)
{
	FILE *stream = linker_process_create(process, file, error);

	if (stream)
		order_write(order, format, stream);
	return stream && linker_process_close_file(process, file, stream, error);
}

/* A cold part that ran in the profiled build now has other code, which never ran. */
static void leave_out_cold_parts(struct order *order)
{
	size_t kept = 0;

	for (size_t i = 0; i < order->count; i++)
		if (!symbol_is_cold_part(order_name(order, i)))
			order->functions[kept++] = order->functions[i];
	order->count = kept;
}

/* The build may be NULL. Returns how many functions had to be left out. */
static size_t make_order(const struct attempt *attempt, const struct binary *build,
			 struct order *order)
{
	const struct input_sections *objects = &attempt->link->objects;

	order_init(order, &attempt->profile, build);
	order->solitary = &objects->solitary;
	if (attempt->link->settings.split)
		leave_out_cold_parts(order);
	return contiguous_exclude(&objects->ranges, order);
}

static bool write_order(struct attempt *attempt, const struct order *order, struct error *error)
{
	struct link *link = attempt->link;

	remember_order(attempt, order);
	if (!order->count && link->excluded)
		return fail(error, CONTIGUOUS_PROBLEM, link->objects.ranges.example);
	if (!order->count)
		return fail(error, "the profile %s has no function to order", link->choice.name);
	return write_scratch(&link->process, SCRATCH_ORDER, order, attempt->format, error) &&
	       (!must_join_ltext(attempt) ||
		write_scratch(&link->process, SCRATCH_LTEXT, order, FORMAT_LLD_LTEXT, error));
}

static void add_order(const struct attempt *attempt, struct string_list *arguments)
{
	char *const *paths = attempt->link->process.paths;

	linker_add_order(arguments, attempt->format, paths[SCRATCH_ORDER]);
	if (must_join_ltext(attempt))
		linker_add_order(arguments, FORMAT_LLD_LTEXT, paths[SCRATCH_LTEXT]);
}

/* A link that is made only for its symbols and code. */
static bool link_trial(const struct attempt *attempt, bool ordered, struct error *error)
{
	struct link *link = attempt->link;
	struct string_list arguments = {0};

	string_list_append(&arguments, &link->line.trial);
	string_list_add(&arguments, "--strip-debug");
	string_list_add(&arguments, "-o");
	string_list_add(&arguments, link->process.paths[SCRATCH_TRIAL]);
	if (ordered)
		add_order(attempt, &arguments);
	return run(link, &arguments, error);
}

static void verify(const struct attempt *attempt, const struct binary *result)
{
	struct link *link = attempt->link;

	link->verified = result->symbol_source == SYMBOLS_OWN;
	link->check = order_check(result, &attempt->listed, &link->objects.sharing);
}

static void verify_file(const struct attempt *attempt, const char *path)
{
	struct error ignored = {0};
	struct binary result;

	if (binary_open(&result, path, &ignored))
		verify(attempt, &result);
	binary_release(&result);
	error_release(&ignored);
}

/* A stripped output shows nothing, so the log and --profile-strict need a copy with symbols. */
static bool verify_unstripped(const struct attempt *attempt, struct error *error)
{
	const struct link *link = attempt->link;

	if (!link->line.strips || link->settings.match == MATCH_NEVER ||
	    !(link->log || link->settings.strict))
		return true;
	if (!link_trial(attempt, true, error))
		return false;
	verify_file(attempt, link->process.paths[SCRATCH_TRIAL]);
	return true;
}

static bool link_with_order(const struct attempt *attempt, struct error *error)
{
	struct link *link = attempt->link;
	struct string_list arguments = {0};

	string_list_append(&arguments, &link->line.arguments);
	add_order(attempt, &arguments);
	return run(link, &arguments, error);
}

static bool link_finally(const struct attempt *attempt, struct error *error)
{
	const struct link_line *line = &attempt->link->line;

	if (!verify_unstripped(attempt, error) || !link_with_order(attempt, error))
		return false;
	if (!line->strips)
		verify_file(attempt, line->output);
	return true;
}

static bool has_unjoined_ltext(const struct binary *build)
{
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(build->elf, &names) != 0)
		return false;
	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(build->elf, section)) && gelf_getshdr(section, &header);) {
		const char *name = elf_strptr(build->elf, names, header.sh_name);

		if (name && after_prefix(name, LARGE_SECTION_PREFIX))
			return true;
	}
	return false;
}

static bool must_match(const struct link *link)
{
	return link->settings.match == MATCH_ALWAYS || link->choice.older;
}

static bool wants_matching(const struct link *link, struct coverage coverage)
{
	return must_match(link) || !coverage_is_unchanged(coverage, SAME_BUILD_FROM);
}

/* GNU ld's patterns take a function's clones along, whatever suffixes LTO gives them. */
static bool relinking_pays(const struct attempt *attempt, const struct order *matched)
{
	const bool by_stem = attempt->format == FORMAT_LD || attempt->format == FORMAT_LD_SCRIPT;
	const size_t count = count_reaching_linker(attempt, matched);
	const struct names *listed = &attempt->listed;
	struct names stems = {0};
	size_t missed = 0;

	for (name_id i = 0; by_stem && i < listed->count; i++)
		names_intern(&stems, names_text(listed, i),
			     symbol_stem_length(names_text(listed, i)));
	for (size_t i = 0; i < count; i++) {
		const char *name = order_name(matched, i);

		missed += !symbol_is_start_code(name) &&
			  names_find(listed, name, strlen(name)) == NONE &&
			  names_find(&stems, name, symbol_stem_length(name)) == NONE;
	}
	names_release(&stems);
	return missed * 100 > count * RELINK_FROM;
}

/* Writes a new order, matched to a link's result, if *again is set or linking again pays. */
static bool match_to_result(struct attempt *attempt, const struct binary *result, bool *again,
			    struct error *error)
{
	struct link *link = attempt->link;
	struct order order;
	const size_t excluded = make_order(attempt, result, &order);

	*again = *again || relinking_pays(attempt, &order);
	if (*again) {
		link->excluded = excluded;
		link->matched = MATCHED_TO_FIRST_LINK;
	}

	const bool ok = !*again || write_order(attempt, &order, error);

	order_release(&order);
	return ok;
}

/* Compares the profile with a link's result, and links again if told to or if that would help. */
static bool review_link(struct attempt *attempt, const char *path, bool again, struct error *error)
{
	struct link *link = attempt->link;
	struct binary result;

	if (!binary_open(&result, path, error))
		return fail(error, "the output is not an ELF program or library");

	const struct coverage coverage = coverage_by_name(&result, &attempt->graph);
	const bool foreseen =
		attempt->predicted.total &&
		coverage.found * 100 <= attempt->predicted.found * (100 + MISPREDICTED_FROM);

	/* Matching has dropped any functions that the prediction lacked. */
	again = again || (link->matched && !foreseen && coverage.found);
	/* Under LTO only the result shows that the code is of the large model. */
	if (attempt->format == FORMAT_SYMBOLS && has_unjoined_ltext(&result))
		again = link->objects.large = true;
	link->stale =
		!coverage_check_fit(coverage, &result, &attempt->graph, link->choice.name, error);

	bool ok = !link->stale;

	if (ok && (again || (!foreseen && wants_matching(link, coverage))))
		ok = match_to_result(attempt, &result, &again, error);
	if (!again)
		verify(attempt, &result);
	binary_release(&result);
	return ok && (!again || link_finally(attempt, error));
}

/* The predicted output, if the profile fits it. Only a real link may call a profile stale. */
static const struct binary *usable_prediction(struct attempt *attempt)
{
	const struct binary *output = prediction_wait(&attempt->prediction);
	struct error ignored = {0};

	if (!output)
		return NULL;

	const struct coverage coverage = coverage_by_name(output, &attempt->graph);
	const bool fits = coverage_check_fit(coverage, output, &attempt->graph, "", &ignored);

	error_release(&ignored);
	if (fits)
		attempt->predicted = coverage;
	return fits ? output : NULL;
}

static bool has_inlined_functions(const struct graph *graph)
{
	for (size_t i = 0; i < graph->node_count; i++)
		if (graph->nodes[i].facts.inlined)
			return true;
	return false;
}

/* The prediction may be NULL. Matching to it keeps needless inlined functions out of the order. */
static bool write_first_order(struct attempt *attempt, const struct binary *predicted,
			      struct error *error)
{
	struct link *link = attempt->link;
	struct order order;

	if (predicted &&
	    (wants_matching(link, attempt->predicted) || has_inlined_functions(&attempt->graph)))
		link->matched = MATCHED_TO_INPUTS;
	link->excluded = make_order(attempt, link->matched ? predicted : NULL, &order);
	if (link->matched)
		input_sections_add_solitary(&link->objects, &order);

	const bool ok = write_order(attempt, &order, error);

	order_release(&order);
	return ok;
}

/*
 * gold orders only the copy that its --icf keeps, and no input tells which that is. A stripped
 * output would not show afterwards that a library's functions were missed.
 */
static bool may_predict(const struct attempt *attempt)
{
	const struct link *link = attempt->link;

	return link->settings.match != MATCH_NEVER &&
	       !(attempt->format == FORMAT_GOLD && link->line.folds) &&
	       (attempt->all_inputs_found || !link->line.strips);
}

/* The prediction costs twice what the scan does, so it starts only once it is known to be needed.
 */
static void predict_if(struct attempt *attempt, bool needed)
{
	if (needed && may_predict(attempt))
		prediction_start(&attempt->prediction, &attempt->link->line, &attempt->link->files);
}

static void scan_inputs(struct attempt *attempt)
{
	struct link *link = attempt->link;
	const struct graph *graph = &attempt->graph;
	const bool will_match =
		may_predict(attempt) && (must_match(link) || has_inlined_functions(graph));
	struct presence *presence =
		will_match ? NULL : xcalloc(graph->node_count, sizeof *presence);

	predict_if(attempt, will_match);
	input_sections_scan(&link->objects, &link->files, graph, attempt->format, presence);
	predict_if(attempt, presence && !link->objects.deferred &&
				    wants_matching(link, coverage_count(presence, graph)));
	free(presence);
}

/* Whether a link whose output was not predicted must be made once just for its symbols. */
static bool needs_trial(const struct attempt *attempt)
{
	const struct link *link = attempt->link;
	const bool unpredictable = link->objects.deferred || !may_predict(attempt);

	if (link->settings.match != MATCH_AUTO)
		return link->settings.match == MATCH_ALWAYS;
	/* A stripped result could not tell us afterwards how well the profile fits. */
	return link->line.strips && !(link->choice.exact && unpredictable);
}

static bool link_by_profile(struct attempt *attempt, struct error *error)
{
	struct link *link = attempt->link;
	const struct link_line *line = &link->line;

	graph_flatten(&attempt->graph, &attempt->profile);
	scan_inputs(attempt);

	const struct binary *predicted = usable_prediction(attempt);
	const bool trial = !predicted && needs_trial(attempt);

	if (!trial && !write_first_order(attempt, predicted, error))
		return false;
	prediction_release(&attempt->prediction);
	if (trial)
		return link_trial(attempt, false, error) &&
		       review_link(attempt, link->process.paths[SCRATCH_TRIAL], true, error);
	if (link->settings.match == MATCH_NEVER || line->strips)
		return link_finally(attempt, error);
	return link_with_order(attempt, error) &&
	       (!is_regular_file(line->output) || review_link(attempt, line->output, false, error));
}

/* Under LTO gcc generates code during the link, with the options that this variable holds. */
static bool link_with_function_sections(struct attempt *attempt, struct error *error)
{
	const char *options = getenv(GCC_OPTIONS);

	if (!options)
		return link_by_profile(attempt, error);

	char *before = xstrdup(options), *during = xasprintf("%s '-ffunction-sections'", options);

	setenv(GCC_OPTIONS, during, true);

	const bool ok = link_by_profile(attempt, error);

	setenv(GCC_OPTIONS, before, true);
	free(during);
	free(before);
	return ok;
}

static bool load_profile(struct profile *profile, struct choice *choice, struct error *error)
{
	struct input *input = database_read(&choice->database, choice->path, error);
	const bool ok = input && profile_read(profile, input, error);

	input_close(input);
	return ok;
}

bool ordered_link_run(struct link *link, struct error *error)
{
	struct attempt attempt = {.link = link};
	struct names names = {0};

	attempt.all_inputs_found = inputs_list(&link->line, &link->line.inputs, &link->files);
	profile_init(&attempt.profile, &names);

	bool ok = inputs_allow_order(&link->line, &link->files, error) &&
		  linker_format(link->process.linker, &link->line, &attempt.format, error) &&
		  linker_process_open(&link->process, error);

	/* The signals are held by now, so that the new thread cannot take one. */
	predict_if(&attempt, ok && (must_match(link) || link->line.strips));
	ok = ok && load_profile(&attempt.profile, &link->choice, error) &&
	     link_with_function_sections(&attempt, error);
	prediction_release(&attempt.prediction);
	names_release(&attempt.listed);
	graph_release(&attempt.graph);
	profile_release(&attempt.profile);
	names_release(&names);
	return ok;
}
