#include "database/path.h"

#include <limits.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/random.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/text.h"
#include "database/reserved-names.h"

#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

static const char uuid_shape[] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";

static const char *package_fault(const char *name)
{
	const char *hyphen = strrchr(name, '-');

	if (!hyphen || !hyphen[1])
		return "the package is not named as PACKAGE-VERSION";
	if (!strspn(name, ALPHANUMERIC) || name[strspn(name, ALPHANUMERIC "+-.^_~")])
		return "PACKAGE-VERSION must start with a letter or digit, and hold only those and "
		       "+-.^_~";
	return strlen(name) > NAME_MAX ? "PACKAGE-VERSION is longer than 255 bytes" : NULL;
}

static bool is_printable(const char *name)
{
	struct buffer shown = {0};

	buffer_add_printable(&shown, name);

	const bool same = equal(shown.text, name);

	buffer_release(&shown);
	return same && !strchr(name, '\t');
}

const char *file_name_fault(const char *name)
{
	if (!*name || strlen(name) > NAME_MAX)
		return "a name must have 1 to 255 bytes";
	/* git refuses to check out anything that some file system could take for .git. */
	if (*name == '.' || strncasecmp(name, "git~", 4) == 0)
		return "a name must not start with a dot or with git~";
	if (*name == ' ' || ends_with(name, " "))
		return "a name must not start or end with a space";
	if (strpbrk(name, "/\\\"") || !is_printable(name))
		return "a name must be printable UTF-8, without slashes, backslashes or double "
		       "quotes";
	return NULL;
}

static const char *uuid_fault(const char *name)
{
	size_t i = 0;

	while (name[i] && uuid_shape[i] &&
	       strchr(uuid_shape[i] == '-' ? "-" : "0123456789abcdefABCDEF", name[i]))
		i++;
	return name[i] || uuid_shape[i] ? "the directory's name is not a UUID" : NULL;
}

const char *directory_fault(const char *path, bool of_submission)
{
	char *copy = xstrdup(path), *rest = copy;
	const char *fault = package_fault(strsep(&rest, "/"));

	if (!fault)
		fault = file_name_fault(!rest ? "" : of_submission ? strsep(&rest, "/") : rest);
	if (!fault && of_submission)
		fault = uuid_fault(rest ? rest : "");
	free(copy);
	return fault;
}

/* Debian goes back to an older release by calling it NEWER+reallyOLDER. */
static char *real_version(char *version)
{
	for (char *mark; (mark = strstr(version, "+really"));)
		version = mark + strlen("+really");
	return version;
}

/* Debian marks a repacked tarball in the version; the code is still upstream's. */
static void drop_repacking(char *version)
{
	static const char *const marks[] = {"dfsg", "ds", "repack"};

	for (char *at = version; (at = strpbrk(at, "+~.")); at++) {
		for (size_t i = 0; i < COUNT_OF(marks); i++) {
			const char *rest = after_prefix(at + 1, marks[i]);

			if (rest && (is_digit(*rest) || !strspn(rest, ALPHANUMERIC))) {
				*at = '\0';
				return;
			}
		}
	}
}

/*
 * Edits [EPOCH:]VERSION[-REVISION] in place, into what contrib/packaging asks prof-ld for. A spec
 * file asks for its Version as it stands.
 */
static const char *upstream_version(char *version, bool is_rpm)
{
	char *colon = strchr(version, ':'), *hyphen = strrchr(version, '-');

	if (hyphen)
		*hyphen = '\0';
	if (colon && (!hyphen || colon < hyphen))
		version = colon + 1;
	if (!is_rpm) {
		version = real_version(version);
		drop_repacking(version);
	}
	/* The directory's name splits at its last hyphen. */
	for (char *at = version; (at = strpbrk(at, "-:"));)
		*at = '_';
	return version;
}

static char *package_of(const struct meta *meta)
{
	char *name = meta_get_plain(meta, "packaging.name");
	char *version = meta_get_plain(meta, "packaging.version");
	char *type = meta_get_plain(meta, "packaging.type");
	const bool is_rpm = type && equal(type, "rpm");
	char *package = name && version
				? xasprintf("%s-%s", name, upstream_version(version, is_rpm))
				: NULL;

	free(type);
	free(name);
	free(version);
	return package;
}

static char *complete_path(const struct meta *meta, const char *given, struct error *error)
{
	if (strchr(given, '/'))
		return xstrdup(given);

	char *package = *given ? xstrdup(given) : package_of(meta);
	char *binary = meta_get_string(meta, "binary");
	char *path = package && binary ? xasprintf("%s/%s", package, binary) : NULL;

	if (!path)
		error_set(error, STATUS_BAD_INPUT, "the profile names no %s; give --as %s%s",
			  package ? "binary" : "package", package ? package : "PACKAGE-VERSION",
			  binary ? "" : "/BINARY");
	free(package);
	free(binary);
	return path;
}

char *path_of_profile(const struct meta *meta, const char *given, struct error *error)
{
	char *path = complete_path(meta, given, error);
	const char *fault = path ? directory_fault(path, false) : NULL;

	if (path && !fault)
		fault = reserved_fault(path);
	if (!fault)
		return path;
	error_set(error, STATUS_BAD_INPUT, "cannot be stored as '%.300s': %s; choose with --as",
		  path, fault);
	free(path);
	return NULL;
}

char *uuid_new(struct error *error)
{
	struct buffer uuid = {0};
	unsigned char bytes[16];

	if (getentropy(bytes, sizeof bytes) != 0) {
		error_set_errno(error, "cannot get random bytes for a UUID");
		return NULL;
	}
	/* Version 4, variant 1. */
	bytes[6] = (bytes[6] & 0x0f) | 0x40;
	bytes[8] = (bytes[8] & 0x3f) | 0x80;
	for (size_t i = 0; i < sizeof bytes; i++)
		buffer_printf(&uuid, "%s%02x", uuid_shape[uuid.length] == '-' ? "-" : "", bytes[i]);
	return buffer_detach(&uuid);
}
