#include "link/inputs.h"

#include <ar.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/names.h"
#include "base/paths.h"
#include "base/text.h"

/* Frees the path if it leads to no file. */
static char *if_file(char *path)
{
	if (is_regular_file(path))
		return path;
	free(path);
	return NULL;
}

static char *find_library_in(const char *directory, const char *name, bool may_be_shared)
{
	if (*name == ':')
		return if_file(xasprintf("%s/%s", directory, name + 1));

	char *shared = may_be_shared ? if_file(xasprintf("%s/lib%s.so", directory, name)) : NULL;

	return shared ? shared : if_file(xasprintf("%s/lib%s.a", directory, name));
}

/* For the caller to free; or NULL. */
static char *find_input(const struct string_list *directories, const char *input)
{
	const char *any = after_prefix(input, INPUT_LIBRARY);
	const char *name = any ? any : after_prefix(input, INPUT_STATIC_LIBRARY);
	char *path = name ? NULL : xstrdup(input);

	for (size_t i = 0; name && !path && i < directories->count; i++)
		path = find_library_in(directories->items[i], name, any != NULL);
	return path;
}

static bool starts_as_text(const char *path)
{
	FILE *stream = is_regular_file(path) ? fopen(path, "re") : NULL;
	char head[16];

	if (!stream)
		return false;

	const size_t length = fread(head, 1, sizeof head, stream);

	fclose(stream);
	return length > SARMAG && !memchr(head, '\0', length) && memcmp(head, "!<", 2) != 0;
}

static bool is_input_name(const char *word)
{
	return after_prefix(word, INPUT_LIBRARY) || ends_with(word, ".o") ||
	       ends_with(word, ".a") || strstr(word, ".so");
}

static bool list_input(const struct link_line *line, const char *input, struct names *seen,
		       struct string_list *files)
{
	char *path = find_input(&line->directories, input);
	struct string_list words = {0};
	struct buffer script = {0};
	bool found = path != NULL;

	if (path && names_intern(seen, path, strlen(path)) == files->count) {
		string_list_add(files, path);
		if (starts_as_text(path) && file_read(path, &script))
			string_list_split(&words, script.text, " \t\r\n(),\"");
	}
	for (size_t i = 0; i < words.count; i++)
		if (is_input_name(words.items[i]))
			found = list_input(line, words.items[i], seen, files) && found;
	string_list_release(&words);
	buffer_release(&script);
	free(path);
	return found;
}

bool inputs_list(const struct link_line *line, const struct string_list *inputs,
		 struct string_list *files)
{
	struct names seen = {0};
	bool found = true;

	for (size_t i = 0; i < inputs->count; i++)
		found = list_input(line, inputs->items[i], &seen, files) && found;
	names_release(&seen);
	return found;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* The linker's stdout and stderr are held in scratch files, so two links write there only once. */
static bool is_stream_of_messages(const struct stat *file)
{
	struct stat stream;

	return (fstat(STDOUT_FILENO, &stream) == 0 && is_same_file(file, &stream)) ||
	       (fstat(STDERR_FILENO, &stream) == 0 && is_same_file(file, &stream));
}

static bool is_pipe(const char *path)
{
	struct stat file;

	return stat(path, &file) == 0 && S_ISFIFO(file.st_mode) && !is_stream_of_messages(&file);
}

/* Any option might name a file, so every word and every value is tried. */
static bool check_arguments(const struct string_list *arguments, struct error *error)
{
	for (size_t i = 0; i < arguments->count; i++) {
		const char *word = arguments->items[i], *equals = strchr(word, '=');

		if (*word == '@' && access(word + 1, F_OK) == 0)
			return fail(error, "the response file %s is not an ordinary text file",
				    word + 1);
		if (is_pipe(word) || (equals && is_pipe(equals + 1)))
			return fail(error, "the link uses a pipe, %s", word);
	}
	return true;
}

static bool check_output(const char *path, const struct string_list *files, struct error *error)
{
	struct stat output, input;

	if (stat(path, &output) != 0)
		return true;
	if (!S_ISREG(output.st_mode) || is_stream_of_messages(&output))
		return fail(error, "the output is not an ordinary file");
	for (size_t i = 0; i < files->count; i++)
		if (stat(files->items[i], &input) == 0 && is_same_file(&input, &output))
			return fail(error, "the output is an input too");
	return true;
}

/* Linkers take any text among their inputs for a script. Most, as libc.so, only name others. */
static bool places_sections(const char *path)
{
	struct buffer text = {0};
	const bool found = starts_as_text(path) && file_read(path, &text) &&
			   (strstr(text.text, "SECTIONS") || strstr(text.text, "INCLUDE"));

	buffer_release(&text);
	return found;
}

static bool check_scripts(const struct link_line *line, const struct string_list *files,
			  struct error *error)
{
	static const char problem[] = "the link has its own script or order";

	if (line->own_layout)
		return fail(error, "%s, %s", problem, line->own_layout);
	for (size_t i = 0; i < files->count; i++)
		if (places_sections(files->items[i]))
			return fail(error, "%s, %s", problem, files->items[i]);
	return true;
}

bool inputs_allow_order(const struct link_line *line, const struct string_list *files,
			struct error *error)
{
	/* A link that gives .text an address may count on its first object starting there. */
	if (line->places_text)
		return fail(error, "the link gives .text an address of its own");
	return check_scripts(line, files, error) && check_arguments(&line->arguments, error) &&
	       check_output(line->output, files, error);
}
