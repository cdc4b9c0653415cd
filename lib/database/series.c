#include "database/series.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "database/version.h"

/* Past the digits, and the dots between them. */
static const char *end_of_number(const char *at)
{
	while (is_digit(*at) || (*at == '.' && is_digit(at[1])))
		at++;
	return at;
}

/* 3.11.2 is of the series 3 and 3.11, and of openSUSE's 311; glib2.0 has the version 2.74. */
static bool begins_version(const char *series, const char *end, const char *version)
{
	for (; series < end; series++, version++) {
		if (end - series == 2 && after_prefix(series, ".0"))
			break;
		if (*version == '.' && *series != '.')
			version++;
		if (*series != *version)
			return false;
	}
	return !is_digit(*version);
}

int series_compare(const char *version, const char *series)
{
	const int major = (int)strspn(version, "0123456789");

	if (begins_version(series, series + strlen(series), version))
		return 0;
	if (!major || strncmp(version, series, (size_t)major) != 0 || !is_digit(series[major]))
		return version_compare(version, series);

	/* Beside version 3.11.2, the series 39 is 3.9. */
	char *dotted = xasprintf("%.*s.%s", major, series, series + major);
	const int order = version_compare(version, dotted);

	free(dotted);
	return order;
}

/* The next number after that byte which ends a word; or NULL. */
static const char *next_number(const char *after)
{
	for (const char *at = *after ? after + 1 : after, *end; (at = strpbrk(at, "0123456789"));
	     at = end) {
		end = end_of_number(at);
		if ((!*end || *end == '-' || after_prefix(end, ".so")) && at[-1] != '.' &&
		    !is_digit(at[-1]))
			return at;
	}
	return NULL;
}

char *series_find(const char *package)
{
	const char *last = NULL;

	for (const char *at = package; (at = next_number(at));)
		last = at;
	return last ? xstrndup(last, (size_t)(end_of_number(last) - last)) : NULL;
}

static char *drop_series(const char *name, const char *version, bool needs_punctuation)
{
	for (const char *at = name; (at = next_number(at));) {
		const char *end = end_of_number(at);
		const bool after_hyphen = at[-1] == '-';
		const bool has_dot = memchr(at, '.', (size_t)(end - at));

		if ((after_hyphen || has_dot || !needs_punctuation) &&
		    begins_version(at, end, version))
			return xasprintf("%.*s%s", (int)(at - name) - after_hyphen, name, end);
	}
	return xstrdup(name);
}

char *series_drop_from_package(const char *package, const char *version)
{
	return drop_series(package, version, false);
}

char *series_drop_from_binary(const char *binary, const char *version)
{
	return drop_series(binary, version, true);
}

char *series_drop_from_path(const char *path)
{
	char *copy = xstrdup(path), *rest = copy;
	char *package = strsep(&rest, "/"), *version = strrchr(package, '-');
	const char *binary = strsep(&rest, "/");

	if (version)
		*version++ = '\0';

	char *bare_package = series_drop_from_package(package, version ? version : "");
	char *bare_binary = series_drop_from_binary(binary ? binary : "", version ? version : "");
	char *bare = xasprintf("%s%s%s%s%s", bare_package, version ? "-" : "",
			       version ? version : "", binary ? "/" : "", bare_binary);

	free(bare_binary);
	free(bare_package);
	free(copy);
	return bare;
}
