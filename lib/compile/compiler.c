#include "compile/compiler.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/paths.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "compile/cache.h"

/* Adds every program of that name, in the order of PATH. */
static void find_programs(const char *name, struct string_list *programs)
{
	struct string_list directories = {0};

	if (strchr(name, '/'))
		string_list_add(programs, name);
	else
		string_list_split(&directories, getenv("PATH"), ":");
	for (size_t i = 0; i < directories.count; i++) {
		char *path = xasprintf("%s/%s", directories.items[i], name);

		if (is_regular_file(path) && access(path, X_OK) == 0)
			string_list_add(programs, path);
		free(path);
	}
	string_list_release(&directories);
}

char *compiler_find(const char *name)
{
	struct string_list programs = {0};

	find_programs(name, &programs);

	char *first = programs.count ? xstrdup(programs.items[0]) : NULL;

	string_list_release(&programs);
	return first;
}

static bool write_macros(void *command, FILE *entry, struct error *error)
{
	struct buffer macros = {0};
	const bool ok = subprocess_capture(command, &macros);

	fputs(macros.text, entry);
	buffer_release(&macros);
	return ok || fail(error, "the compiler does not list its macros");
}

/* 0 if it is not defined. */
static unsigned macro_value(const char *macros, const char *name)
{
	char *definition = xasprintf("#define %s ", name);
	const char *at = strstr(macros, definition);
	uint64_t value = 0;

	if (at) {
		at += strlen(definition);
		scan_decimal(&at, &value);
	}
	free(definition);
	return value < UINT_MAX ? (unsigned)value : UINT_MAX;
}

static struct compiler from_macros(const char *macros)
{
	/* These define the macros of GCC or clang, but have other options or version numbers. */
	static const char *const imitators[] = {"__INTEL_COMPILER", "__INTEL_LLVM_COMPILER",
						"__NVCOMPILER",	    "__NVCC__",
						"__LCC__",	    "__apple_build_version__"};
	const unsigned clang = macro_value(macros, "__clang_major__");
	struct compiler compiler = {
		.version = clang ? clang : macro_value(macros, "__GNUC__"),
		.x86_elf = macro_value(macros, "__x86_64__") && macro_value(macros, "__ELF__"),
	};

	compiler.dialect = dialect_find(clang ? FAMILY_CLANG : FAMILY_GCC, compiler.version);
	for (size_t i = 0; i < COUNT_OF(imitators); i++)
		if (macro_value(macros, imitators[i]))
			compiler.dialect = NULL;
	return compiler;
}

/* These answer as cc when asked, but take a compiler's name first and run it out of our reach. */
static bool is_distributor(const char *name)
{
	return equal(base_name(name), "distcc") || equal(base_name(name), "icecc");
}

struct compiler compiler_identify(const char *name, const char *target)
{
	if (is_distributor(name))
		return (struct compiler){0};

	const char *command[] = {name,	 "-E", "-dM", "-xc", "/dev/null", target ? "-target" : NULL,
				 target, NULL};
	struct string_list programs = {0};
	struct buffer key = {0}, macros = {0};
	struct compiler compiler = {0};
	struct error ignored = {0};

	/* The first program may be ccache under the compiler's name, which runs the next. */
	find_programs(name, &programs);
	buffer_printf(&key, "macros %s %s\n", name, target ? target : "");
	for (size_t i = 0; i < programs.count; i++)
		cache_key_add_file(&key, programs.items[i]);

	const int entry = cache_open(&key, write_macros, (void *)command, &ignored);

	if (entry >= 0) {
		if (cache_read(entry, &macros))
			compiler = from_macros(macros.text);
		close(entry);
	}
	error_release(&ignored);
	buffer_release(&macros);
	buffer_release(&key);
	string_list_release(&programs);
	return compiler;
}
