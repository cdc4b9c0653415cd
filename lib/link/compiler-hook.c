#include "link/compiler-hook.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/paths.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "config.h"

bool is_prof_ld(const char *path)
{
	char *real = realpath(path, NULL), *own = realpath(OWN_PROGRAM, NULL);
	const bool is = real && (equal(base_name(real), "prof-ld") || (own && equal(real, own)));

	free(own);
	free(real);
	return is;
}

char *hook_other_compiler_path(void)
{
	struct string_list directories = {0};
	struct buffer list = {0};

	string_list_split(&directories, getenv("COMPILER_PATH"), ":");
	for (size_t i = 0; i < directories.count; i++) {
		char *linker = xasprintf("%s/ld", directories.items[i]);

		if (!is_prof_ld(linker))
			buffer_printf(&list, "%s%s", list.length ? ":" : "", directories.items[i]);
		free(linker);
	}
	string_list_release(&directories);
	return list.length ? buffer_detach(&list) : NULL;
}

char *hook_compiler_path(void)
{
	char *ours =
		installed_directory("libexec/profiledb", "ld", PROFILEDB_LIBEXECDIR "/profiledb");
	char *others = hook_other_compiler_path();
	char *list = others ? xasprintf("%s:%s", ours, others) : xstrdup(ours);

	free(others);
	free(ours);
	return list;
}

static bool output_contains(const struct string_list *compiler, const char *query, const char *sign)
{
	struct string_list command = {0};
	struct buffer answer = {0};

	string_list_append(&command, compiler);
	string_list_add(&command, query);

	const bool found = subprocess_capture((const char *const *)command.items, &answer) &&
			   strstr(answer.text, sign);

	buffer_release(&answer);
	string_list_release(&command);
	return found;
}

/* Hidden in a response file, -specs and -B survive every libtool. */
static char *flag_for(const char *name)
{
	char *path = installed_data_path(name);
	char *flag = xasprintf("@%s", path);

	free(path);
	return flag;
}

char *hook_gcc_flag(void)
{
	return flag_for("gcc.flags");
}

char *hook_flags(const struct string_list *compiler, struct error *error)
{
	if (output_contains(compiler, "-dumpspecs", "*linker:"))
		return hook_gcc_flag();
	if (output_contains(compiler, "--version", "clang"))
		return flag_for("clang.flags");
	error_set(error, STATUS_BAD_INPUT, "%s: cannot be run, or is neither gcc nor clang",
		  compiler->items[0]);
	return NULL;
}
