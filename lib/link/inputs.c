#include "link/inputs.h"

#include <ar.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"
#include "link/files.h"

/* The compiler adds these to any link, and no package can compile them again. */
static bool is_runtime_library(const char *name)
{
	return equal(name, "c") || equal(name, "m") || equal(name, "gcc") || equal(name, "gcc_eh");
}

/* Frees the path if it leads to no file. */
static bool take_file(struct words *files, char *path)
{
	const bool found = is_regular_file(path);

	if (found)
		words_take(files, path);
	else
		free(path);
	return found;
}

static bool add_library_in(struct words *files, const char *directory, const char *name,
			   bool may_be_shared)
{
	if (*name == ':')
		return take_file(files, xasprintf("%s/%s", directory, name + 1));
	return (may_be_shared && take_file(files, xasprintf("%s/lib%s.so", directory, name))) ||
	       take_file(files, xasprintf("%s/lib%s.a", directory, name));
}

static void add_libraries(struct words *files, const struct words *directories,
			  const struct words *names, bool may_be_shared)
{
	for (size_t i = 0; i < names->count; i++)
		for (size_t j = 0; j < directories->count; j++)
			if (is_runtime_library(names->items[i]) ||
			    add_library_in(files, directories->items[j], names->items[i],
					   may_be_shared))
				break;
}

void inputs_list(const struct link_line *line, struct words *files)
{
	words_append(files, &line->inputs);
	add_libraries(files, &line->directories, &line->libraries, true);
	add_libraries(files, &line->directories, &line->static_libraries, false);
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* What goes to these is held back, and so is written only once. */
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
static bool check_arguments(const struct words *arguments, struct error *error)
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

static bool check_output(const char *path, const struct words *files, struct error *error)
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

/* Linkers take any text among their inputs for a script. Most, as libc.so, only name others. */
static bool places_sections(const char *path)
{
	struct buffer text = {0};
	const bool found = starts_as_text(path) && file_read(path, &text) &&
			   (strstr(text.text, "SECTIONS") || strstr(text.text, "INCLUDE"));

	buffer_release(&text);
	return found;
}

static bool check_scripts(const struct link_line *line, const struct words *files,
			  struct error *error)
{
	static const char complaint[] = "the link has its own script or order";

	if (line->own_layout)
		return fail(error, "%s, %s", complaint, line->own_layout);
	for (size_t i = 0; i < files->count; i++)
		if (places_sections(files->items[i]))
			return fail(error, "%s, %s", complaint, files->items[i]);
	return true;
}

bool inputs_allow_order(const struct link_line *line, const struct words *files,
			struct error *error)
{
	/* Whoever does so may count on the first object to start there. */
	if (line->places_text)
		return fail(error, "the link gives .text an address of its own");
	return check_scripts(line, files, error) && check_arguments(&line->arguments, error) &&
	       check_output(line->output, files, error);
}
