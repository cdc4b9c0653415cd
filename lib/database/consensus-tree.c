#include "database/consensus-tree.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/paths.h"
#include "base/subprocess.h"
#include "base/text.h"

#define GIT(database, ...) ((const char *const[]){"git", (database)->git_option, __VA_ARGS__, NULL})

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

static void list_binaries_on_disk(const char *root, const char *release,
				  struct string_list *binaries)
{
	char *directory = xasprintf("%s/%s", root, release);
	struct string_list names = {0};

	list_directory(directory, &names);
	for (size_t i = 0; i < names.count; i++) {
		char *profile = xasprintf("%s/" CONSENSUS_FILE, names.items[i]);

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

		if (slash && equal(slash + 1, CONSENSUS_FILE))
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
		list_binaries_on_disk(database->root, release, binaries);
	string_list_sort(binaries);
}

static bool has_profiles_on_disk(const struct database *database)
{
	struct string_list binaries = {0};

	for (size_t i = 0; !binaries.count && i < database->top.count; i++)
		list_binaries_on_disk(database->root, database->top.items[i], &binaries);

	const bool found = binaries.count > 0;

	string_list_release(&binaries);
	return found;
}

/* The commit is fixed once, since the branch may move during a link. */
static bool open_branch(struct database *database, const char *git_directory, struct error *error)
{
	static const char *const branches[] = {"refs/heads/consensus",
					       "refs/remotes/origin/consensus"};
	struct buffer answer = {0};

	database->git_option = xasprintf("--git-dir=%s%s", database->root, git_directory);
	for (size_t i = 0; !database->commit && i < COUNT_OF(branches); i++)
		if (run_git(GIT(database, "rev-parse", "--verify", branches[i]), &answer))
			database->commit = xstrndup(answer.text, strcspn(answer.text, "\n"));

	const bool readable =
		database->commit || run_git(GIT(database, "rev-parse", "--git-dir"), &answer);

	buffer_release(&answer);
	string_list_release(&database->top);
	if (!readable)
		return fail(error,
			    "%s: git cannot open the repository; is git missing, or too old?",
			    database->root);
	if (!database->commit || !list_tree(database, "", false, &database->top))
		return fail(error, "%s: git finds no consensus branch there", database->root);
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
	       fail(error, "%s: not a profile database: it has no */*/" CONSENSUS_FILE, root);
}

bool database_open(struct database *database, const char *root, struct error *error)
{
	*database = (struct database){.root = xstrdup(root)};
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
	free(database->git_option);
	free(database->commit);
	string_list_release(&database->top);
	buffer_release(&database->blob);
}

char *database_name(const struct database *database, const char *path)
{
	return xasprintf(database->commit ? "%s:consensus:%s" : "%s/%s", database->root, path);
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
