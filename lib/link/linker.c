#include "link/linker.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/paths.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "database/version.h"
#include "link/clang-search-path.h"
#include "link/compiler-hook.h"

/* Any copy of prof-ld is passed over, or two of them could call each other for ever. */
static bool is_linker(const char *path)
{
	return is_regular_file(path) && access(path, X_OK) == 0 && !is_prof_ld(path);
}

/* The list of directories may be NULL. */
static char *search(const char *list, const char *name)
{
	struct string_list directories = {0};
	char *found = NULL;

	string_list_split(&directories, list, ":");
	for (size_t i = 0; !found && i < directories.count; i++) {
		const char *directory = directories.items[i];
		char *path =
			xasprintf("%s%s%s", directory, ends_with(directory, "/") ? "" : "/", name);

		if (is_linker(path))
			found = path;
		else
			free(path);
	}
	string_list_release(&directories);
	return found;
}

static char *search_as_compilers_do(const char *name)
{
	char *found = clang_find_program(name);

	if (found && is_linker(found))
		return found;
	free(found);
	found = search(getenv("COMPILER_PATH"), name);
	return found ? found : search(getenv("PATH"), name);
}

char *linker_find(const char *name, const char *chosen, struct error *error)
{
	char *found = NULL;

	/* collect2 is more than a linker, and finds the real one itself. */
	if (chosen && !equal(name, "collect2"))
		name = chosen;
	if (!strchr(name, '/'))
		found = search_as_compilers_do(name);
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

	subprocess_capture(command, &banner);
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

void linker_add_order(struct string_list *arguments, enum order_format format, const char *file)
{
	if (format == FORMAT_SYMBOLS) {
		string_list_add(arguments, "--no-warn-symbol-ordering");
		string_list_add(arguments, "--symbol-ordering-file");
	} else if (format == FORMAT_LD || format == FORMAT_GOLD) {
		string_list_add(arguments, "--section-ordering-file");
	} else {
		string_list_add(arguments, "-T");
	}
	string_list_add(arguments, file);
}
