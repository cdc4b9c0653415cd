#include "link/ordered.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "link/coverage.h"
#include "link/files.h"
#include "link/inputs.h"
#include "link/linker.h"
#include "profile/read.h"

#define GCC_OPTIONS "COLLECT_GCC_OPTIONS"

/* Percentages of the profile's functions that the result has. */
enum {
	CURRENT_FROM = 95, /* what matching could add is not worth a second link */
	STALE_BELOW = 10,
};

struct attempt {
	struct link *link;
	struct words files; /* that the link reads */
	struct profile profile;
	struct graph graph;
	enum order_format format;
};

static bool reaches(struct coverage coverage, unsigned percent)
{
	return (uint64_t)coverage.found * 100 >= (uint64_t)coverage.total * percent;
}

static bool run(struct link *link, struct words *arguments, struct error *error)
{
	link->refused = !runner_run(&link->runner, arguments, MESSAGES_HELD);
	words_release(arguments);
	return !link->refused || fail(error, "the linker fails when it is given an order");
}

/* The build may be NULL. */
static bool write_order(struct attempt *attempt, const struct binary *build, struct error *error)
{
	struct link *link = attempt->link;
	FILE *stream = runner_create(&link->runner, SCRATCH_ORDER, error);
	struct order order;

	if (!stream)
		return false;
	order_init(&order, &attempt->profile, build);
	order.solitary = &link->objects.solitary;
	order_write(&order, attempt->format, stream);
	link->ordered = order.count;
	link->matched = build != NULL;
	order_release(&order);
	return runner_close_file(&link->runner, SCRATCH_ORDER, stream, error) &&
	       (link->ordered ||
		fail(error, "the profile %s has no function to order", link->choice.name));
}

static bool link_with_order(const struct attempt *attempt, struct error *error)
{
	struct link *link = attempt->link;
	struct words arguments = {0};

	words_append(&arguments, &link->line.arguments);
	linker_add_order(&arguments, attempt->format, link->runner.paths[SCRATCH_ORDER]);
	return run(link, &arguments, error);
}

/* A link that is made only for its symbols and code. */
static bool link_trial(struct link *link, struct error *error)
{
	struct words arguments = {0};

	words_append(&arguments, &link->line.trial);
	words_add(&arguments, "--strip-debug");
	words_add(&arguments, "-o");
	words_add(&arguments, link->runner.paths[SCRATCH_TRIAL]);
	return run(link, &arguments, error);
}

static bool check_fit(const struct attempt *attempt, const struct binary *build,
		      struct error *error)
{
	const struct coverage heirs = coverage_by_descent(build, &attempt->graph);
	struct link *link = attempt->link;

	link->stale = !reaches(heirs, STALE_BELOW);
	return !link->stale ||
	       fail(error, "the profile %s is stale: this binary has %zu of its %zu functions",
		    link->choice.name, heirs.found, heirs.total);
}

/* Judges the profile by a link that was made, and links again if it must or would gain. */
static bool match_and_link(struct attempt *attempt, const char *result, bool must,
			   struct error *error)
{
	struct binary build;

	if (!binary_open(&build, result, error))
		return fail(error, "the output is not an ELF program or library");

	const struct coverage names = coverage_by_name(&build, &attempt->graph);
	const bool again = must || !reaches(names, CURRENT_FROM);
	const bool ok = (reaches(names, STALE_BELOW) || check_fit(attempt, &build, error)) &&
			(!again || write_order(attempt, &build, error));

	binary_release(&build);
	return ok && (!again || link_with_order(attempt, error));
}

static bool needs_trial(const struct link *link)
{
	const struct object_survey *objects = &link->objects;

	if (link->settings.match != MATCH_AUTO)
		return link->settings.match == MATCH_ALWAYS;
	if (!link->line.strips)
		return link->choice.older;
	/* A stripped result could not tell us afterwards how well the profile fits. */
	return !link->choice.exact || (!objects->deferred && !objects->telling);
}

static bool link_by_profile(struct attempt *attempt, struct error *error)
{
	struct link *link = attempt->link;
	const struct link_line *line = &link->line;

	graph_flatten(&attempt->graph, &attempt->profile);
	objects_survey(&link->objects, &attempt->files, &attempt->graph, attempt->format);
	if (needs_trial(link))
		return link_trial(link, error) &&
		       match_and_link(attempt, link->runner.paths[SCRATCH_TRIAL], true, error);
	if (!write_order(attempt, NULL, error) || !link_with_order(attempt, error))
		return false;
	return link->settings.match == MATCH_NEVER || line->strips ||
	       !is_regular_file(line->output) ||
	       match_and_link(attempt, line->output, false, error);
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

bool link_ordered(struct link *link, struct error *error)
{
	struct attempt attempt = {.link = link};
	struct names names = {0};

	inputs_list(&link->line, &attempt.files);
	profile_init(&attempt.profile, &names);

	const bool ok = inputs_allow_order(&link->line, &attempt.files, error) &&
			linker_format(link->runner.linker, &link->line, &attempt.format, error) &&
			load_profile(&attempt.profile, &link->choice, error) &&
			runner_open(&link->runner, error) &&
			link_with_function_sections(&attempt, error);

	words_release(&attempt.files);
	graph_release(&attempt.graph);
	profile_release(&attempt.profile);
	names_release(&names);
	return ok;
}
