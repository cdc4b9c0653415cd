#include "database/consensus-tree.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/paths.h"
#include "base/subprocess.h"
#include "base/text.h"

#define GIT(database, ...)                                                                         \
	((const char *const[]){"git", "--git-dir", (database)->git_directory, __VA_ARGS__, NULL})

static const struct {
	const char *branch, *file;
	const char *installed, *unpacked; /* a snapshot's directory; a version follows the second */
} trees[] = {
	[TREE_CONSENSUS] = {"consensus", CONSENSUS_FILE, "db", "profiledb-data-"},
	[TREE_LINES] = {"lines", "lines.profdata", "lines", "profiledb-lines-"},
};

const char *database_file(const struct database *database)
{
	return trees[database->tree].file;
}

/*
 * A program that uses the library may reap git, or ignore SIGCHLD. Then any output counts as
 * success, since these git commands print nothing when they fail.
 */
static bool run_git(const char *const *command, struct buffer *answer)
{
	errno = 0;
	return subprocess_capture(command, answer) || (errno == ECHILD && answer->length);
}

static bool list_directory(const char *path, struct string_list *names)
{
	DIR *directory = opendir(path);

	if (!directory)
		return false;
	for (const struct dirent *entry; (entry = readdir(directory));)
		if (*entry->d_name != '.')
			string_list_add(names, entry->d_name);
	closedir(directory);
	return true;
}

static void list_binaries_on_disk(const struct database *database, const char *release,
				  struct string_list *binaries)
{
	char *directory = xasprintf("%s/%s", database->root, release);
	struct string_list names = {0};

	list_directory(directory, &names);
	for (size_t i = 0; i < names.count; i++) {
		char *profile = xasprintf("%s/%s", names.items[i], database_file(database));

		if (directory_has(directory, profile))
			string_list_add(binaries, names.items[i]);
		free(profile);
	}
	string_list_release(&names);
	free(directory);
}

static bool list_tree(const struct database *database, const char *path, bool recursive,
		      struct string_list *names)
{
	char *tree = xasprintf("%s:%s", database->commit, path);
	struct buffer listing = {0};
	const bool ok = run_git(GIT(database, "ls-tree", "--full-tree", "--name-only",
				    recursive ? "-rz" : "-z", tree),
				&listing);

	for (size_t at = 0; at < listing.length; at += strlen(listing.text + at) + 1)
		string_list_add(names, listing.text + at);
	buffer_release(&listing);
	free(tree);
	return ok;
}

static void list_binaries_in_git(const struct database *database, const char *release,
				 struct string_list *binaries)
{
	struct string_list paths = {0};

	list_tree(database, release, true, &paths);
	for (size_t i = 0; i < paths.count; i++) {
		const char *path = paths.items[i], *slash = strchr(path, '/');

		if (slash && equal(slash + 1, database_file(database)))
			string_list_take(binaries, xstrndup(path, (size_t)(slash - path)));
	}
	string_list_release(&paths);
}

void database_binaries(const struct database *database, const char *release,
		       struct string_list *binaries)
{
	if (database->commit)
		list_binaries_in_git(database, release, binaries);
	else
		list_binaries_on_disk(database, release, binaries);
	string_list_sort(binaries);
}

static bool has_profiles_on_disk(const struct database *database)
{
	struct string_list binaries = {0};

	for (size_t i = 0; !binaries.count && i < database->top.count; i++)
		list_binaries_on_disk(database, database->top.items[i], &binaries);

	const bool found = binaries.count > 0;

	string_list_release(&binaries);
	return found;
}

/* The commit is fixed once, since the branch may move during a link. */
static bool open_branch(struct database *database, const char *git_directory, struct error *error)
{
	static const char *const places[] = {"refs/heads", "refs/remotes/origin"};
	const char *branch = trees[database->tree].branch;
	struct buffer answer = {0};

	database->git_directory = xasprintf("%s%s", database->root, git_directory);
	for (size_t i = 0; !database->commit && i < COUNT_OF(places); i++) {
		free(database->ref);
		database->ref = xasprintf("%s/%s", places[i], branch);
		if (run_git(GIT(database, "rev-parse", "--verify", database->ref), &answer))
			database->commit = xstrndup(answer.text, strcspn(answer.text, "\n"));
	}

	const bool readable =
		database->commit || run_git(GIT(database, "rev-parse", "--git-dir"), &answer);

	buffer_release(&answer);
	string_list_release(&database->top);
	if (!readable)
		return fail(error,
			    "%s: git cannot open the repository; is git missing, or too old?",
			    database->root);
	if (!database->commit || !list_tree(database, "", false, &database->top))
		return fail(error, "%s: git finds no %s branch there", database->root, branch);
	return database->top.count ||
	       fail(error, "%s: there is no consensus yet; run profiledb consensus",
		    database->root);
}

/* Files come before git, so that a checkout gives the commit that it was pinned to. */
static bool open_tree(struct database *database, struct error *error)
{
	const char *root = database->root;

	if (has_profiles_on_disk(database))
		return true;
	if (directory_has(root, ".git"))
		return open_branch(database, "/.git", error);
	if (directory_has(root, "HEAD") && directory_has(root, "objects"))
		return open_branch(database, "", error);
	return directory_has(root, "version") ||
	       fail(error, "%s: not a profile database: it has no */*/%s", root,
		    database_file(database));
}

bool database_open(struct database *database, const char *root, enum tree tree, struct error *error)
{
	*database = (struct database){.tree = tree, .root = xstrdup(root)};
	if (!list_directory(root, &database->top)) {
		if (errno == ENOTDIR)
			return fail(error, "%s: not a directory; a snapshot must be unpacked",
				    root);
		return fail_errno(error, "cannot open the profile database %s", root);
	}
	if (!open_tree(database, error))
		return false;
	string_list_sort(&database->top);
	return true;
}

void database_release(struct database *database)
{
	free(database->root);
	free(database->git_directory);
	free(database->ref);
	free(database->commit);
	string_list_release(&database->top);
	buffer_release(&database->blob);
}

char *database_name(const struct database *database, const char *path)
{
	if (database->commit)
		return xasprintf("%s:%s:%s", database->root, trees[database->tree].branch, path);
	return xasprintf("%s/%s", database->root, path);
}

char *database_find_root(const char *given, enum tree tree)
{
	const enum tree other = tree == TREE_LINES ? TREE_CONSENSUS : TREE_LINES;
	const char *variable = getenv("PROFILEDB");

	if (!given && !(variable && *variable))
		return installed_data_path(trees[tree].installed);

	char *root = xstrdup(given ? given : variable);

	for (size_t end = strlen(root); end > 1 && root[end - 1] == '/';)
		root[--end] = '\0';

	const char *name = base_name(root), *version = after_prefix(name, trees[other].unpacked);
	char *beside = xasprintf("%.*s%s%s", (int)(name - root), root,
				 version ? trees[tree].unpacked : trees[tree].installed,
				 version ? version : "");
	const bool paired = (version || equal(name, trees[other].installed)) &&
			    directory_has(root, "version") && directory_has(beside, "version");

	free(paired ? root : beside);
	return paired ? beside : root;
}

static bool add_if_present(struct string_list *paths, const char *directory, const char *name)
{
	const bool present = directory_has(directory, name);

	if (present)
		string_list_take(paths, xasprintf("%s/%s", directory, name));
	return present;
}

void database_dependencies(const struct database *database, struct string_list *paths)
{
	const char *git = database->git_directory, *ref = database->ref;

	if (!database->commit) {
		if (!add_if_present(paths, database->root, "version"))
			string_list_add(paths, database->root);
		return;
	}
	if (add_if_present(paths, git, ref) || add_if_present(paths, git, "reftable/tables.list"))
		return;

	/* A packed ref becomes a file of its own when it moves. */
	char *directory = xstrndup(ref, (size_t)(base_name(ref) - 1 - ref));

	add_if_present(paths, git, "packed-refs");
	add_if_present(paths, git, directory);
	free(directory);
}

static struct input *read_blob(struct database *database, const char *path, const char *name,
			       struct error *error)
{
	char *object = xasprintf("%s:%s", database->commit, path);
	const bool ok = run_git(GIT(database, "cat-file", "blob", object), &database->blob);

	free(object);
	if (ok)
		return input_from_memory(name, database->blob.text, database->blob.length);
	error_set(error, STATUS_BAD_INPUT, "%s: git cannot read it", name);
	return NULL;
}

struct input *database_read(struct database *database, const char *path, struct error *error)
{
	char *name = database_name(database, path);
	struct input *input = NULL;

	if (database->commit)
		input = read_blob(database, path, name, error);
	else if (is_regular_file(name))
		input = input_open(name, error);
	else
		error_set(error, STATUS_BAD_INPUT, "%s: not a regular file", name);
	free(name);
	return input;
}
