#include "database/lookup.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/paths.h"
#include "base/text.h"
#include "database/installed-name.h"
#include "database/series.h"
#include "database/version.h"

#define ALIASES_FILE "aliases"

/* One meaning of the name in --profile. */
struct request {
	const char *package;
	const char *version; /* the newest that will do; or NULL */
	bool is_series;	     /* the version is only the start of one, and perhaps lacks its dots */
	bool any_series;     /* packages that differ only in their series will do too */
};

/* A directory that may have the profile. */
struct candidate {
	const char *release, *version;
	char *package;
	bool renamed; /* its package is not the one asked for */
};

/* Between equal versions, the package that was asked for comes first. */
static int newest_first(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;
	const int order = version_compare(b->version, a->version);

	if (order)
		return order;
	return a->renamed != b->renamed ? a->renamed - b->renamed : strcmp(b->release, a->release);
}

static bool same_major_version(const char *a, const char *b)
{
	const size_t length = strspn(a, "0123456789");

	return length && strncmp(a, b, length) == 0 && !is_digit(b[length]);
}

static bool differs_only_in_series(const struct request *request, const struct candidate *candidate)
{
	char *wanted = series_drop_from_package(request->package,
						request->version ? request->version : "");
	char *found = series_drop_from_package(candidate->package, candidate->version);
	const bool same = equal(wanted, found);

	free(found);
	free(wanted);
	return same;
}

static int compare_with_request(const char *version, const struct request *request)
{
	return request->is_series ? series_compare(version, request->version)
				  : version_compare(version, request->version);
}

static bool will_do(const struct choice *choice, const struct request *request,
		    const struct candidate *candidate)
{
	if (request->version && compare_with_request(candidate->version, request) > 0)
		return false;
	if (!candidate->renamed)
		return true;
	/* No name tells gtk3 and gtk4 from gcc12 and gcc13. Only their functions do. */
	if (choice->unchecked &&
	    !(request->version && same_major_version(request->version, candidate->version)))
		return false;
	return request->any_series && differs_only_in_series(request, candidate);
}

/* The caller frees the array, and each package. */
static struct candidate *list_candidates(const struct choice *choice, const struct request *request,
					 size_t *count)
{
	const struct string_list *top = &choice->database.top;
	struct candidate *candidates = xcalloc(top->count + 1, sizeof *candidates);

	*count = 0;
	for (size_t i = 0; i < top->count; i++) {
		const char *release = top->items[i], *hyphen = strrchr(release, '-');

		/* Dropping a series never changes a name's first byte. */
		if (!hyphen || *release != *request->package)
			continue;

		struct candidate found = {.release = release,
					  .version = hyphen + 1,
					  .package = xstrndup(release, (size_t)(hyphen - release))};

		found.renamed = !equal(found.package, request->package);
		if (will_do(choice, request, &found))
			candidates[(*count)++] = found;
		else
			free(found.package);
	}
	sort_array(candidates, *count, sizeof *candidates, newest_first);
	return candidates;
}

static bool read_aliases(struct database *database, const char *package, const char *linked,
			 struct string_list *aliases, struct error *error)
{
	if (!string_list_has(&database->top, ALIASES_FILE))
		return true;

	struct input *input = database_read(database, ALIASES_FILE, error);

	if (!input)
		return false;

	const bool ok = installed_name_read_aliases(input, package, linked, aliases, error);

	input_close(input);
	return ok;
}

/* Of equally good names, the first wins unless the directory tells them apart. */
static bool is_preferred(const char *name, const char *rival, const char *output)
{
	return !rival || (installed_name_is_variant_of_directory(output, name) &&
			  !installed_name_is_variant_of_directory(output, rival));
}

static const char *choose_alias(const struct string_list *binaries,
				const struct string_list *aliases, const char *output)
{
	const char *chosen = NULL;

	for (size_t i = 0; i < aliases->count; i++)
		if (string_list_has(binaries, aliases->items[i]) &&
		    is_preferred(aliases->items[i], chosen, output))
			chosen = aliases->items[i];
	return chosen;
}

static const char *infer_binary(const struct string_list *binaries, const char *output,
				bool *guessed)
{
	const char *chosen = NULL;
	enum likeness best = UNLIKE;

	for (size_t i = 0; i < binaries->count; i++) {
		const char *name = binaries->items[i];
		const enum likeness likeness = installed_name_likeness(base_name(output), name);

		if (likeness > best ||
		    (chosen && likeness == best && is_preferred(name, chosen, output))) {
			best = likeness;
			chosen = name;
		}
	}
	*guessed = chosen && best < ALIKE_AS_BUILT;
	return chosen;
}

/* python3.12 of version 3.12.0 is the python3.11 of version 3.11.2. */
static const char *find_in_other_series(const struct string_list *binaries, const char *version,
					const char *named, const char *named_version)
{
	char *wanted = series_drop_from_binary(named, named_version ? named_version : version);
	const char *chosen = NULL;

	for (size_t i = 0; !chosen && i < binaries->count; i++) {
		char *found = series_drop_from_binary(binaries->items[i], version);

		if (equal(found, wanted))
			chosen = binaries->items[i];
		free(found);
	}
	free(wanted);
	return chosen;
}

static void take_candidate(struct choice *choice, const struct request *request,
			   const struct candidate *candidate, char *name)
{
	choice->name = name;
	choice->exact = equal(candidate->release, choice->wanted);
	choice->older = request->version && compare_with_request(candidate->version, request) < 0;
	choice->renamed = candidate->renamed;
}

static void try_whole_candidate(struct choice *choice, const struct request *request,
				const struct candidate *candidate)
{
	struct string_list binaries = {0};

	/* git has no empty directories, and every compile would pay for running it. */
	if (!choice->database.commit)
		database_binaries(&choice->database, candidate->release, &binaries);
	if (choice->database.commit || binaries.count)
		take_candidate(choice, request, candidate, xstrdup(candidate->release));
	string_list_release(&binaries);
}

static void try_candidate(struct choice *choice, const struct request *request,
			  const struct candidate *candidate, const struct string_list *aliases,
			  const char *output)
{
	struct string_list binaries = {0};
	bool guessed = false;

	database_binaries(&choice->database, candidate->release, &binaries);

	const char *binary = !choice->inferred && string_list_has(&binaries, output)
				     ? output
				     : choose_alias(&binaries, aliases, output);

	if (!binary)
		binary = choice->inferred ? infer_binary(&binaries, output, &guessed)
					  : find_in_other_series(&binaries, candidate->version,
								 output, request->version);
	if (binary) {
		take_candidate(choice, request, candidate,
			       xasprintf("%s/%s", candidate->release, binary));
		choice->path = xasprintf("%s/%s", choice->name, database_file(&choice->database));
		choice->guessed = guessed || (choice->inferred && candidate->renamed);
	}
	string_list_release(&binaries);
}

/* Does nothing once there is a choice. Finding none is no failure. */
static bool search(struct choice *choice, struct request request, const char *output,
		   struct error *error)
{
	size_t count = 0;
	struct candidate *candidates =
		choice->name ? NULL : list_candidates(choice, &request, &count);
	struct string_list aliases = {0};
	bool ok = true;

	for (size_t i = 0; ok && !choice->name && i < count; i++) {
		const char *package = candidates[i].package;

		if (choice->tried) {
			string_list_add(choice->tried, candidates[i].release);
			continue;
		}
		if (!output) {
			try_whole_candidate(choice, &request, &candidates[i]);
			continue;
		}
		if (!i || !equal(package, candidates[i - 1].package)) {
			string_list_release(&aliases);
			ok = read_aliases(&choice->database, package, base_name(output), &aliases,
					  error);
		}
		if (ok)
			try_candidate(choice, &request, &candidates[i], &aliases, output);
	}
	for (size_t i = 0; i < count; i++)
		free(candidates[i].package);
	free(candidates);
	string_list_release(&aliases);
	return ok;
}

static bool search_version(struct choice *choice, const char *hyphen, const char *output,
			   struct error *error)
{
	char *package = xstrndup(choice->wanted, (size_t)(hyphen - choice->wanted));
	const bool ok =
		search(choice, (struct request){package, hyphen + 1, false, true}, output, error);

	free(package);
	return ok;
}

/* A bare python takes any python3.N, and a bare python3.12 any up to the last 3.12.N. */
static bool search_series(struct choice *choice, const char *output, struct error *error)
{
	char *series = series_find(choice->wanted);
	const bool ok =
		search(choice, (struct request){choice->wanted, series, true, true}, output, error);

	free(series);
	return ok;
}

/* gcc-12 may be version 12 of gcc, or the package gcc-12; util-linux is no version of util. */
static bool search_each_meaning(struct choice *choice, const char *output, struct error *error)
{
	const char *wanted = choice->wanted, *hyphen = strrchr(wanted, '-');
	const bool exists = string_list_has(&choice->database.top, wanted);

	if (!exists && !search(choice, (struct request){.package = wanted}, output, error))
		return false;
	if (hyphen && (exists || is_digit(hyphen[1])))
		return search_version(choice, hyphen, output, error);
	return search_series(choice, output, error);
}

static bool open_database(struct database *database, const char *given, struct error *error)
{
	const char *variable = getenv("PROFILEDB");

	if (given || (variable && *variable))
		return database_open(database, given ? given : variable, TREE_CONSENSUS, error);

	char *standard = installed_data_path("db");
	const bool ok = database_open(database, standard, TREE_CONSENSUS, error);

	free(standard);
	return ok;
}

/* linked is NULL for any binary. */
static bool choose(struct choice *choice, const char *linked, struct error *error)
{
	if (search_each_meaning(choice, linked, error) && !choice->name) {
		choice->absent = true;
		error_set(error, STATUS_BAD_INPUT, "%s has no profile for %s/%s",
			  choice->database.root, choice->wanted,
			  !linked	     ? "*"
			  : choice->inferred ? base_name(linked)
					     : linked);
	}
	return choice->name != NULL;
}

/* Returns the binary that the name gives, or NULL. */
static const char *split_name(struct choice *choice, const char *profile)
{
	const char *slash = strchrnul(profile, '/');

	choice->wanted = xstrndup(profile, (size_t)(slash - profile));
	choice->inferred = !*slash || !slash[1];
	return choice->inferred ? NULL : slash + 1;
}

bool lookup_profile(struct choice *choice, const char *root, const char *profile,
		    const char *output, struct error *error)
{
	const char *binary = split_name(choice, profile);

	if (ends_with(profile, ".profdata"))
		return fail(error, "--profile takes a package, not a file; give %s to prof-order",
			    profile);
	if (!open_database(&choice->database, root, error))
		return false;

	char *linked = binary ? xstrdup(binary) : absolute_path(output);
	const bool ok = choose(choice, linked, error);

	free(linked);
	return ok;
}

bool lookup_lines(struct choice *choice, const char *root, const char *profile,
		  struct string_list *paths, struct error *error)
{
	const char *binary = split_name(choice, profile);
	struct database *database = &choice->database;
	struct string_list binaries = {0};

	if (!database_open(database, root, TREE_LINES, error) || !choose(choice, binary, error))
		return false;
	if (binary)
		string_list_add(paths, choice->path);
	else
		database_binaries(database, choice->name, &binaries);
	for (size_t i = 0; i < binaries.count; i++)
		string_list_take(paths, xasprintf("%s/%s/%s", choice->name, binaries.items[i],
						  database_file(database)));
	string_list_release(&binaries);
	return true;
}

void lookup_releases(const struct string_list *releases, const char *wanted,
		     struct string_list *tried)
{
	struct choice choice = {
		.tried = tried, .database.top = *releases, .wanted = xstrdup(wanted)};
	struct error error = {0};

	search_each_meaning(&choice, NULL, &error);
	free(choice.wanted);
}

void lookup_file(struct choice *choice, const char *file)
{
	char *path = absolute_path(file);
	const char *name = base_name(path);

	choice->database.root = xstrndup(path, (size_t)(name - path) - (name > path));
	choice->name = xstrdup(file);
	choice->path = xstrdup(name);
	/* A build links other things too, so a file that does not fit is no cause for a warning. */
	choice->guessed = true;
	free(path);
}

void choice_release(struct choice *choice)
{
	database_release(&choice->database);
	free(choice->wanted);
	free(choice->name);
	free(choice->path);
}
