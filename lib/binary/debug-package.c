#include "binary/debug-package.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/subprocess.h"
#include "base/text.h"

/* One version of a package, as apt-cache prints it. */
struct stanza {
	const char *name, *version, *build_ids;
};

/* The name may be from a stranger's profile, and becomes part of a pattern. */
static void list_packages(const char *source, struct buffer *answer)
{
	struct buffer pattern = {0};

	if (source[strspn(source, "abcdefghijklmnopqrstuvwxyz0123456789+-.")])
		return;
	buffer_add_string(&pattern, "?source-package(^");
	for (; *source; source++)
		buffer_printf(&pattern, strchr("+.", *source) ? "[%c]" : "%c", *source);
	buffer_add_string(&pattern, "$)");
	subprocess_capture((const char *[]){"apt-cache", "show", pattern.text, NULL}, answer);
	buffer_release(&pattern);
}

/* The next one that has debug files. */
static bool next_stanza(char **text, struct stanza *stanza)
{
	*stanza = (struct stanza){0};
	for (const char *line, *value; (line = strsep(text, "\n"));) {
		if ((value = after_prefix(line, "Package: ")))
			*stanza = (struct stanza){.name = value};
		else if ((value = after_prefix(line, "Version: ")))
			stanza->version = value;
		else if ((value = after_prefix(line, "Build-Ids: ")))
			stanza->build_ids = value;
		if (stanza->name && stanza->version && stanza->build_ids)
			return true;
	}
	return false;
}

static bool has_word(const char *list, const char *word)
{
	for (; *list; list = skip_blanks(list + strcspn(list, " \t"))) {
		const char *end = after_prefix(list, word);

		if (end && (!*end || is_blank(*end)))
			return true;
	}
	return false;
}

static bool is_debug_package_of(const char *name, const char *package)
{
	const char *suffix = after_prefix(name, package);

	return suffix && (equal(suffix, "-dbg") || equal(suffix, "-dbgsym"));
}

/* Sets likely, unless it is NULL, to the package that would serve another version; or to NULL. */
static char *search(const char *package, const char *source, const char *build_id, char **likely)
{
	struct buffer answer = {0};
	const char *named = NULL;
	char *found = NULL;
	struct stanza stanza;

	list_packages(source, &answer);
	for (char *text = answer.text; !found && next_stanza(&text, &stanza);) {
		if (build_id && has_word(stanza.build_ids, build_id))
			found = xasprintf("%s=%s", stanza.name, stanza.version);
		else if (is_debug_package_of(stanza.name, package) ||
			 (!named && is_debug_package_of(stanza.name, source)))
			named = stanza.name;
	}
	if (likely)
		*likely = named ? xstrdup(named) : NULL;
	buffer_release(&answer);
	return found;
}

char *apt_find_debug_package(const char *source, const char *build_id)
{
	return search(source, source, build_id, NULL);
}

char *apt_debug_advice(const char *package, const char *source, const char *build_id)
{
	char *likely, *exact = search(package, source, build_id, &likely);
	char *advice = exact	? xasprintf("install %s", exact)
		       : likely ? xasprintf("upgrade %s and install %s", package, likely)
				: xasprintf("install %s-dbgsym from the debug archive", package);

	free(exact);
	free(likely);
	return advice;
}
