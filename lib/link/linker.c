#include "link/linker.h"

#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/capture.h"
#include "base/text.h"
#include "link/files.h"
#include "link/version.h"

/* Any copy of prof-ld is passed over, or two of them could call each other for ever. */
static bool is_linker(const char *path)
{
	char *real = is_regular_file(path) && access(path, X_OK) == 0 ? realpath(path, NULL) : NULL;
	char *own = realpath(OWN_PROGRAM, NULL);
	const bool ok = real && !equal(base_name(real), "prof-ld") && !(own && equal(real, own));

	free(own);
	free(real);
	return ok;
}

/* The list of directories may be NULL. */
static char *search(const char *list, const char *name)
{
	struct words directories = {0};
	char *found = NULL;

	words_split(&directories, list, ":");
	for (size_t i = 0; !found && i < directories.count; i++) {
		const char *directory = directories.items[i];
		char *path =
			xasprintf("%s%s%s", directory, ends_with(directory, "/") ? "" : "/", name);

		if (is_linker(path))
			found = path;
		else
			free(path);
	}
	words_release(&directories);
	return found;
}

/* clang hints at a foreign target only by start files: .../TRIPLET/VERSION/crtbegin.o. */
static char *foreign_triplet(const struct link_line *line)
{
	struct utsname host;
	char *triplet = NULL;

	for (size_t i = 0; !triplet && i < line->inputs.count; i++) {
		struct words parts = {0};

		if (after_prefix(base_name(line->inputs.items[i]), "crtbegin"))
			words_split(&parts, line->inputs.items[i], "/");
		if (parts.count >= 3 && uname(&host) == 0 &&
		    !after_prefix(parts.items[parts.count - 3], host.machine))
			triplet = xstrdup(parts.items[parts.count - 3]);
		words_release(&parts);
	}
	return triplet;
}

/* clang prefers the lld beside it, and only that one is sure to read its bitcode. */
static char *search_beside_clang(const char *name)
{
	char *link = xasprintf("/proc/%ld/exe", (long)getppid());
	char *parent = realpath(link, NULL);
	char *directory = NULL;

	if (parent && after_prefix(base_name(parent), "clang"))
		directory = program_directory(parent);

	char *found = search(directory, name);

	free(directory);
	free(parent);
	free(link);
	return found;
}

static char *search_as_compilers_do(const char *name, const struct link_line *line)
{
	char *found = search(getenv("COMPILER_PATH"), name);
	char *triplet = found ? NULL : foreign_triplet(line);

	if (triplet) {
		char *cross_name = xasprintf("%s-%s", triplet, name);

		found = search(getenv("PATH"), cross_name);
		free(cross_name);
		free(triplet);
	}
	if (!found)
		found = search_beside_clang(name);
	return found ? found : search(getenv("PATH"), name);
}

char *linker_find(const char *name, const char *chosen, const struct link_line *line,
		  struct error *error)
{
	char *found = NULL;

	/* collect2 is more than a linker, and finds the real one itself. */
	if (chosen && !equal(name, "collect2"))
		name = chosen;
	if (!strchr(name, '/'))
		found = search_as_compilers_do(name, line);
	else if (is_linker(name))
		found = xstrdup(name);
	if (!found)
		error_set(error, STATUS_BAD_INPUT, "cannot find the real linker, %s", name);
	return found;
}

/* "GNU ld (GNU Binutils for Debian) 2.40", or Fedora's "GNU ld version 2.41-37.fc40". */
static enum order_format format_of_gnu_ld(const char *banner)
{
	const char *vendor_end = strrchr(banner, ')');
	const char *version = vendor_end ? vendor_end : banner;

	version += strcspn(version, "0123456789");
	if (version_compare(version, "2.43") >= 0)
		return FORMAT_LD;
	return version_compare(version, "2.40") >= 0 ? FORMAT_LD_SCRIPT : FORMAT_OLD_LD_SCRIPT;
}

/* Others say that they are "compatible with GNU ld", so only the start counts. */
bool linker_format_of_banner(const char *banner, enum order_format *format)
{
	if (after_prefix(banner, "GNU ld"))
		*format = format_of_gnu_ld(banner);
	else if (after_prefix(banner, "GNU gold"))
		*format = FORMAT_GOLD;
	else if (strstr(banner, "LLD "))
		*format = FORMAT_SYMBOLS;
	else
		return false;
	return true;
}

bool linker_format(const char *linker, const struct link_line *line, enum order_format *format,
		   struct error *error)
{
	/* The shell keeps the locale from translating the answer, and from the real link. */
	const char *const command[] = {"/bin/sh", "-c",	  "LC_ALL=C exec \"$@\" --version",
				       "sh",	  linker, line->use_ld,
				       NULL};
	struct buffer banner = {0};

	capture(command, &banner);
	banner.text[strcspn(banner.text, "\n")] = '\0';

	const bool ok = linker_format_of_banner(banner.text, format);

	if (!ok && after_prefix(banner.text, "mold"))
		error_set(error, STATUS_BAD_INPUT, "mold cannot order functions");
	else if (!ok)
		error_set(error, STATUS_BAD_INPUT, "%s is not GNU ld, gold or lld: it says '%s'",
			  linker, banner.text);
	buffer_release(&banner);
	return ok;
}

void linker_add_order(struct words *arguments, enum order_format format, const char *file)
{
	if (format == FORMAT_SYMBOLS) {
		words_add(arguments, "--no-warn-symbol-ordering");
		words_add(arguments, "--symbol-ordering-file");
	} else if (format == FORMAT_LD || format == FORMAT_GOLD) {
		words_add(arguments, "--section-ordering-file");
	} else {
		words_add(arguments, "-T");
	}
	words_add(arguments, file);
}
