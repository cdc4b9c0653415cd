#include "link/clang-search-path.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/paths.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "link/compiler-hook.h"
#include "link/response-file.h"

/* The options that steer clang's search. Others could have effects, and are not repeated. */
static const struct {
	const char *name;
	bool has_value;
} search_options[] = {
	{"-B", true},
	{"--prefix", true},
	{"-target", true},
	{"--target=", true},
	{"--sysroot", true},
	{"--config", true},
	{"--gcc-toolchain=", true},
	{"--gcc-install-dir=", true},
	{"-ccc-install-dir", true},
	{"-no-canonical-prefixes", false},
	{"-m32", false},
	{"-mx32", false},
	{"-m64", false},
};

static char *parent_file(const char *name)
{
	return xasprintf("/proc/%ld/%s", (long)getppid(), name);
}

static bool parent_is_clang(void)
{
	char *link = parent_file("exe"), *program = realpath(link, NULL);
	const bool is_clang = program && after_prefix(base_name(program), "clang");

	free(program);
	free(link);
	return is_clang;
}

static bool read_parent_command(struct expansion *command)
{
	char *path = parent_file("cmdline");
	struct buffer text = {0};
	struct error ignored = {0};
	bool ok = file_read(path, &text);

	for (size_t at = 0; ok && at < text.length; at += strlen(text.text + at) + 1)
		ok = response_expand(command, text.text + at, &ignored);
	error_release(&ignored);
	buffer_release(&text);
	free(path);
	return ok && command->words.count;
}

/* How many words the search option that starts here has; 0 if there is none. */
static size_t search_option_length(char *const *words)
{
	for (size_t i = 0; i < COUNT_OF(search_options); i++) {
		const char *rest = after_prefix(words[0], search_options[i].name);

		if (rest)
			return !*rest && search_options[i].has_value && words[1] ? 2 : 1;
	}
	return 0;
}

static bool is_our_hook(char *const *option, size_t length, const char *name)
{
	const char *joined = after_prefix(option[0], "-B");
	char *path = joined ? xasprintf("%s/%s", length > 1 ? option[1] : joined, name) : NULL;
	const bool ours = path && is_prof_ld(path);

	free(path);
	return ours;
}

static void make_query(struct string_list *query, char *const *command, const char *name)
{
	char *others = hook_other_compiler_path();

	string_list_add(query, "env");
	if (others)
		string_list_take(query, xasprintf("COMPILER_PATH=%s", others));
	else
		string_list_add(query, "-uCOMPILER_PATH");
	free(others);
	string_list_add(query, command[0]);
	string_list_take(query, xasprintf("-print-prog-name=%s", name));
	for (char *const *words = command + 1; *words;) {
		const size_t length = search_option_length(words);

		for (size_t i = 0; i < length && !is_our_hook(words, length, name); i++)
			string_list_add(query, words[i]);
		words += length ? length : 1;
	}
}

char *clang_find_program(const char *name)
{
	struct expansion command = {0};
	struct string_list query = {0};
	struct buffer answer = {0};
	char *path = NULL;

	if (parent_is_clang() && read_parent_command(&command)) {
		make_query(&query, command.words.items, name);
		/* A program that clang does not find is given back by its bare name. */
		if (subprocess_capture((const char *const *)query.items, &answer) &&
		    strchr(answer.text, '/'))
			path = xstrndup(answer.text, strcspn(answer.text, "\n"));
	}
	buffer_release(&answer);
	string_list_release(&query);
	string_list_release(&command.words);
	return path;
}
