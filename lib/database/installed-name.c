#include "database/installed-name.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"

static const char version_bytes[] = "0123456789.";

static void cut(char *from, const char *to)
{
	memmove(from, to, strlen(to) + 1);
}

/* Where .so begins in a library's name; otherwise the end. */
static char *library_suffix(char *name)
{
	char *at = name;

	while ((at = strstr(at, ".so")) && at[3] && at[3] != '.' && !equal(at, ".soT"))
		at++;
	return at ? at : name + strlen(name);
}

/* libtool calls a program lt-NAME before it is installed, and a relinked library NAMET. */
static void drop_build_marks(char *name)
{
	if (after_prefix(name, "lt-"))
		cut(name, name + strlen("lt-"));

	char *suffix = library_suffix(name);

	if (*suffix && ends_with(suffix, "T"))
		suffix[strlen(suffix) - 1] = '\0';
}

/* Whether installed is linked, less any trailing .N parts or a program's -VERSION. */
static bool is_as_built(const char *linked, const char *installed)
{
	const char *rest = after_prefix(linked, installed);

	if (!rest || !*rest)
		return rest != NULL;
	return (*rest == '.' || *rest == '-') && is_digit(rest[1]) &&
	       !rest[1 + strspn(rest + 1, version_bytes)];
}

/* Cargo links the program my-app as my_app-HASH, and a library as libNAME-HASH.so. */
static bool is_as_cargo_built(const char *linked, const char *installed)
{
	const char *hyphen = strrchr(linked, '-');
	const size_t hash_length = 16;

	if (!hyphen || strspn(hyphen + 1, "0123456789abcdef") != hash_length)
		return false;
	for (; linked < hyphen; linked++, installed++)
		if (*linked != *installed && !(*linked == '_' && *installed == '-'))
			return false;
	return equal(hyphen + 1 + hash_length, installed);
}

/* A version is -DIGIT and what follows, or digits with a dot; those of cc1 and bzip2 are not. */
static char *find_version(char *name, char *end)
{
	for (char *at = name + 1; at < end; at++) {
		if (*at == '-' && is_digit(at[1]))
			return at;
		if (*at == '.' && is_digit(at[-1]) && is_digit(at[1])) {
			while (at > name + 1 && is_digit(at[-1]))
				at--;
			return at;
		}
	}
	return end;
}

static void drop_version(char *name)
{
	char *suffix = library_suffix(name);

	if (*suffix)
		suffix[strlen(".so")] = '\0';
	if (suffix > name)
		cut(find_version(name, suffix), suffix);
}

/* A target triplet before it, and the -new with which binutils links its programs. */
static void drop_affixes(char *name)
{
	const char *rest = strstr(name, "-linux-");

	if (rest) {
		rest += strlen("-linux-");
		if ((after_prefix(rest, "gnu") || after_prefix(rest, "musl")) && strchr(rest, '-'))
			rest = strchr(rest, '-') + 1;
		cut(name, rest);
	}
	if (ends_with(name, "-new"))
		name[strlen(name) - strlen("-new")] = '\0';
}

static bool is_variant(const char *linked, const char *installed)
{
	const char *rest = after_prefix(installed, linked);

	return rest && *rest == '.' && !equal(rest, ".so");
}

/* Strips more and more from both names, in place, until they are equal. */
static enum likeness compare_copies(char *linked, char *installed)
{
	drop_build_marks(linked);
	if (is_as_built(linked, installed) || is_as_cargo_built(linked, installed))
		return ALIKE_AS_BUILT;
	drop_version(linked);
	drop_version(installed);
	if (equal(linked, installed))
		return ALIKE_BUT_FOR_VERSION;
	drop_affixes(linked);
	drop_affixes(installed);
	if (equal(linked, installed))
		return ALIKE_BUT_FOR_AFFIXES;
	return is_variant(linked, installed) ? ALIKE_BUT_FOR_VARIANT : UNLIKE;
}

enum likeness installed_name_likeness(const char *linked, const char *installed)
{
	if (equal(linked, installed))
		return SAME_NAME;

	char *linked_copy = xstrdup(linked), *installed_copy = xstrdup(installed);
	const enum likeness likeness = compare_copies(linked_copy, installed_copy);

	free(linked_copy);
	free(installed_copy);
	return likeness;
}

bool installed_name_is_variant_of_directory(const char *output, const char *installed)
{
	const char *dot = strrchr(installed, '.');
	char *directory = xstrndup(output, (size_t)(base_name(output) - output));
	char *variant = xasprintf("%s/", dot ? dot + 1 : "");

	if (ends_with(directory, "/.libs/"))
		directory[strlen(directory) - strlen(".libs/")] = '\0';

	const bool same = dot && !is_digit(dot[1]) && ends_with(directory, variant);

	free(variant);
	free(directory);
	return same;
}

bool installed_name_read_aliases(struct input *input, const char *package, const char *linked,
				 struct string_list *binaries, struct error *error)
{
	for (struct line line; input_line(input, &line);) {
		struct string_list fields = {0};
		size_t count = 0;

		string_list_split(&fields, line.text, " \t");
		while (count < fields.count && *fields.items[count] != '#')
			count++;
		if (count == 3 &&
		    (equal(fields.items[0], package) || equal(fields.items[0], "*")) &&
		    installed_name_likeness(linked, fields.items[1]) >= ALIKE_AS_BUILT)
			string_list_add(binaries, fields.items[2]);
		string_list_release(&fields);
		if (count != 0 && count != 3)
			return input_fail(input, error, "expected PACKAGE LINK-NAME BINARY");
	}
	return input_ok(input, error);
}
