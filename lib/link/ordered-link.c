#include "link/ordered-link.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/paths.h"
#include "base/text.h"
#include "link/coverage.h"
#include "link/inputs.h"
#include "link/linker.h"
#include "profile/read.h"
#include "profile/symbol.h"

#define GCC_OPTIONS "COLLECT_GCC_OPTIONS"

/* A percentage of the profile's functions that the result has. */
enum {
	CURRENT_FROM = 95, /* what matching could add is not worth a second link */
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
};

static bool run(struct link *link, struct string_list *arguments, struct error *error)
{
	link->refused = !linker_process_run(&link->process, arguments, MESSAGES_HELD);
	string_list_release(arguments);
	return !link->refused || fail(error, "the linker fails when it is given an order");
}

/* Only the start of an order reaches an old GNU ld. */
static void remember_order(struct attempt *attempt, const struct order *order)
{
	const size_t limit = attempt->format == FORMAT_OLD_LD_SCRIPT ? OLD_LD_VERIFIED : SIZE_MAX;

	names_release(&attempt->listed);
	attempt->listed = (struct names){0};
	for (size_t i = 0; i < order->count && i < limit; i++)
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

/* The build may be NULL. */
static bool write_order(struct attempt *attempt, const struct binary *build, struct error *error)
{
	struct link *link = attempt->link;
	struct order order;

	order_init(&order, &attempt->profile, build);
	order.solitary = &link->objects.solitary;
	link->excluded = contiguous_exclude(&link->objects.ranges, &order);
	link->matched = build != NULL;
	remember_order(attempt, &order);

	const bool empty = !order.count;
	const bool written =
		write_scratch(&link->process, SCRATCH_ORDER, &order, attempt->format, error) &&
		(!must_join_ltext(attempt) ||
		 write_scratch(&link->process, SCRATCH_LTEXT, &order, FORMAT_LLD_LTEXT, error));

	order_release(&order);
	if (!written)
		return false;
	if (empty && link->excluded)
		return fail(error, CONTIGUOUS_PROBLEM, link->objects.ranges.example);
	return !empty || fail(error, "the profile %s has no function to order", link->choice.name);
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

/* Compares the profile with a link's result, and links again if it must or matching would help. */
static bool match_and_link(struct attempt *attempt, const char *result, bool must,
			   struct error *error)
{
	struct binary build;

	if (!binary_open(&build, result, error))
		return fail(error, "the output is not an ELF program or library");

	/* Under LTO only the result shows that the code is of the large model. */
	if (attempt->format == FORMAT_SYMBOLS && has_unjoined_ltext(&build))
		must = attempt->link->objects.large = true;

	const struct coverage names = coverage_by_name(&build, &attempt->graph);
	const bool again = must || !coverage_reaches(names, CURRENT_FROM);
	struct link *link = attempt->link;

	link->stale = !coverage_check_fit(names, &build, &attempt->graph, link->choice.name, error);

	const bool ok = !link->stale && (!again || write_order(attempt, &build, error));

	if (!again)
		verify(attempt, &build);
	binary_release(&build);
	return ok && (!again || link_finally(attempt, error));
}

static bool needs_trial(const struct link *link)
{
	const struct input_sections *objects = &link->objects;

	if (link->settings.match != MATCH_AUTO)
		return link->settings.match == MATCH_ALWAYS;
	if (!link->line.strips)
		return link->choice.older;
	/* A stripped result could not tell us afterwards how well the profile fits. */
	return !link->choice.exact || (!objects->deferred && !objects->distinctive);
}

static bool link_by_profile(struct attempt *attempt, struct error *error)
{
	struct link *link = attempt->link;
	const struct link_line *line = &link->line;

	graph_flatten(&attempt->graph, &attempt->profile);
	input_sections_scan(&link->objects, &link->files, &attempt->graph, attempt->format);
	if (needs_trial(link))
		return link_trial(attempt, false, error) &&
		       match_and_link(attempt, link->process.paths[SCRATCH_TRIAL], true, error);
	if (!write_order(attempt, NULL, error))
		return false;
	if (link->settings.match == MATCH_NEVER || line->strips)
		return link_finally(attempt, error);
	return link_with_order(attempt, error) &&
	       (!is_regular_file(line->output) ||
		match_and_link(attempt, line->output, false, error));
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

	inputs_list(&link->line, &link->files);
	profile_init(&attempt.profile, &names);

	const bool ok = inputs_allow_order(&link->line, &link->files, error) &&
			linker_format(link->process.linker, &link->line, &attempt.format, error) &&
			load_profile(&attempt.profile, &link->choice, error) &&
			linker_process_open(&link->process, error) &&
			link_with_function_sections(&attempt, error);

	names_release(&attempt.listed);
	graph_release(&attempt.graph);
	profile_release(&attempt.profile);
	names_release(&names);
	return ok;
}
