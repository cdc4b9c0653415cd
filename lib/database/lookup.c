#include "database/lookup.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/paths.h"
#include "base/text.h"
#include "database/installed-name.h"
#include "database/version.h"

#define ALIASES_FILE "aliases"

/* The version of PACKAGE-VERSION if it is of that package; else NULL. */
static const char *version_of(const char *release, const char *package)
{
	const char *rest = after_prefix(release, package);

	return rest && *rest == '-' && !strchr(rest + 1, '-') ? rest + 1 : NULL;
}

static int newest_first(const void *left, const void *right)
{
	const char *a = *(char *const *)left, *b = *(char *const *)right;
	const int order = version_compare(strrchr(b, '-') + 1, strrchr(a, '-') + 1);

	return order ? order : strcmp(b, a);
}

/* limit may be NULL. */
static void list_releases(const struct database *database, const char *package, const char *limit,
			  struct string_list *releases)
{
	for (size_t i = 0; i < database->top.count; i++) {
		const char *version = version_of(database->top.items[i], package);

		if (version && (!limit || version_compare(version, limit) <= 0))
			string_list_add(releases, database->top.items[i]);
	}
	sort_array(releases->items, releases->count, sizeof *releases->items, newest_first);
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

static const char *choose_binary(struct choice *choice, const struct string_list *binaries,
				 const struct string_list *aliases, const char *output)
{
	const char *chosen = choose_alias(binaries, aliases, output);
	enum likeness best = UNLIKE;

	if (!choice->inferred)
		return string_list_has(binaries, output) ? output : chosen;
	if (chosen)
		return chosen;
	for (size_t i = 0; i < binaries->count; i++) {
		const char *name = binaries->items[i];
		const enum likeness likeness = installed_name_likeness(base_name(output), name);

		if (likeness > best ||
		    (chosen && likeness == best && is_preferred(name, chosen, output))) {
			best = likeness;
			chosen = name;
		}
	}
	choice->guessed = chosen && best < ALIKE_AS_BUILT;
	return chosen;
}

/* Tries one package's releases, up to a version that may be NULL. Finding none is no failure. */
static bool search(struct choice *choice, const char *package, const char *limit,
		   const char *output, struct error *error)
{
	struct string_list releases = {0}, aliases = {0};

	list_releases(&choice->database, package, limit, &releases);

	const bool ok = !releases.count || read_aliases(&choice->database, package,
							base_name(output), &aliases, error);

	for (size_t i = 0; ok && !choice->name && i < releases.count; i++) {
		const char *release = releases.items[i];
		struct string_list binaries = {0};

		database_binaries(&choice->database, release, &binaries);

		const char *binary = choose_binary(choice, &binaries, &aliases, output);

		if (binary) {
			choice->name = xasprintf("%s/%s", release, binary);
			choice->path = xasprintf("%s/" CONSENSUS_FILE, choice->name);
			choice->exact = equal(release, choice->wanted);
			choice->older = limit && !choice->exact;
		}
		string_list_release(&binaries);
	}
	string_list_release(&aliases);
	string_list_release(&releases);
	return ok;
}

/* gcc-12 may be version 12 of gcc, or the package gcc-12; util-linux is no version of util. */
static bool search_both_meanings(struct choice *choice, const char *output, struct error *error)
{
	const char *wanted = choice->wanted, *hyphen = strrchr(wanted, '-');
	const bool exists = string_list_has(&choice->database.top, wanted);

	if (!exists && !search(choice, wanted, NULL, output, error))
		return false;
	if (choice->name || !hyphen || !(exists || is_digit(hyphen[1])))
		return true;

	char *package = xstrndup(wanted, (size_t)(hyphen - wanted));
	const bool ok = search(choice, package, hyphen + 1, output, error);

	free(package);
	return ok;
}

static bool open_database(struct database *database, const char *given, struct error *error)
{
	const char *variable = getenv("PROFILEDB");

	if (given || (variable && *variable))
		return database_open(database, given ? given : variable, error);

	char *standard = installed_data_path("db");
	const bool ok = database_open(database, standard, error);

	free(standard);
	return ok;
}

bool lookup_profile(struct choice *choice, const char *root, const char *profile,
		    const char *output, struct error *error)
{
	const char *slash = strchrnul(profile, '/');

	choice->wanted = xstrndup(profile, (size_t)(slash - profile));
	choice->inferred = !*slash || !slash[1];
	if (ends_with(profile, ".profdata"))
		return fail(error, "--profile takes a package, not a file; give %s to prof-order",
			    profile);
	if (!open_database(&choice->database, root, error))
		return false;

	char *linked = choice->inferred ? absolute_path(output) : xstrdup(slash + 1);

	if (search_both_meanings(choice, linked, error) && !choice->name) {
		choice->absent = true;
		error_set(error, STATUS_BAD_INPUT, "%s has no profile for %s/%s",
			  choice->database.root, choice->wanted,
			  choice->inferred ? base_name(linked) : linked);
	}
	free(linked);
	return choice->name != NULL;
}

void choice_release(struct choice *choice)
{
	database_release(&choice->database);
	free(choice->wanted);
	free(choice->name);
	free(choice->path);
}
