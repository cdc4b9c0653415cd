#include "compile/cached-lookup.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/paths.h"
#include "compile/cache.h"

/* An entry is these strings, each with its NUL. It is empty if the profiles are plain files. */
enum field {
	FIELD_GIT_DIRECTORY,
	FIELD_REF,
	FIELD_COMMIT,
	FIELD_LETTERS, /* of those that hold: absent, inferred, older, renamed */
	FIELD_RESULT,  /* the choice's name, or why it is absent */
	FIELD_PATHS,   /* any number */
};

struct query {
	const char *root, *profile;
};

static void write_field(const char *text, FILE *entry)
{
	fwrite(text, 1, strlen(text) + 1, entry);
}

static bool write_entry(void *context, FILE *entry, struct error *error)
{
	const struct query *query = context;
	struct choice choice = {0};
	struct string_list paths = {0};
	const bool answered =
		lookup_lines(&choice, query->root, query->profile, &paths, error) || choice.absent;

	if (answered && choice.database.commit) {
		write_field(choice.database.git_directory, entry);
		write_field(choice.database.ref, entry);
		write_field(choice.database.commit, entry);
		fprintf(entry, "%s%s%s%s%c", choice.absent ? "a" : "", choice.inferred ? "i" : "",
			choice.older ? "o" : "", choice.renamed ? "r" : "", '\0');
		write_field(choice.absent ? error->message : choice.name, entry);
		for (size_t i = 0; i < paths.count; i++)
			write_field(paths.items[i], entry);
	}
	string_list_release(&paths);
	choice_release(&choice);
	return answered;
}

/* Adds all that changes when the branch moves or is checked out. False if it is no repository. */
static bool add_repository(struct buffer *key, const char *root)
{
	static const char *const files[] = {"HEAD", "refs/heads/lines", "refs/remotes/origin/lines",
					    "packed-refs", "reftable/tables.list"};
	const bool bare = !directory_has(root, ".git");

	if (!directory_has(root, bare ? "objects" : ".git/objects"))
		return false;
	cache_key_add_file(key, root);
	for (size_t i = 0; i < COUNT_OF(files); i++) {
		char *path = xasprintf("%s%s/%s", root, bare ? "" : "/.git", files[i]);

		cache_key_add_file(key, path);
		free(path);
	}
	return true;
}

/* Adds no fields where the lookup fails, which the caller finds out for itself. */
static void fetch_fields(struct query query, struct string_list *fields)
{
	struct buffer key = {0}, text = {0};
	struct error ignored = {0};

	buffer_printf(&key, "lookup %s\n%s\n", query.root, query.profile);

	const int entry = add_repository(&key, query.root)
				  ? cache_open(&key, write_entry, &query, &ignored)
				  : -1;

	if (entry >= 0) {
		if (cache_read(entry, &text))
			for (size_t at = 0; at < text.length; at += strlen(text.text + at) + 1)
				string_list_add(fields, text.text + at);
		close(entry);
	}
	error_release(&ignored);
	buffer_release(&text);
	buffer_release(&key);
}

static bool restore(struct choice *choice, const char *root, const struct string_list *fields,
		    struct string_list *paths, struct error *error)
{
	const char *letters = fields->items[FIELD_LETTERS];

	choice->database = (struct database){
		.tree = TREE_LINES,
		.root = xstrdup(root),
		.git_directory = xstrdup(fields->items[FIELD_GIT_DIRECTORY]),
		.ref = xstrdup(fields->items[FIELD_REF]),
		.commit = xstrdup(fields->items[FIELD_COMMIT]),
	};
	choice->absent = strchr(letters, 'a');
	choice->inferred = strchr(letters, 'i');
	choice->older = strchr(letters, 'o');
	choice->renamed = strchr(letters, 'r');
	if (choice->absent)
		return fail(error, "%s", fields->items[FIELD_RESULT]);
	choice->name = xstrdup(fields->items[FIELD_RESULT]);
	for (size_t i = FIELD_PATHS; i < fields->count; i++)
		string_list_add(paths, fields->items[i]);
	return true;
}

bool cached_lookup_lines(struct choice *choice, const char *root, const char *profile,
			 struct string_list *paths, struct error *error)
{
	struct string_list fields = {0};

	fetch_fields((struct query){root, profile}, &fields);

	const bool ok = fields.count >= FIELD_PATHS
				? restore(choice, root, &fields, paths, error)
				: lookup_lines(choice, root, profile, paths, error);

	string_list_release(&fields);
	return ok;
}
