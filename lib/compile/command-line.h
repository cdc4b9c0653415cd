/* What a compiler's arguments ask for, as far as profiles care. */
#ifndef COMPILE_COMMAND_LINE_H
#define COMPILE_COMMAND_LINE_H

#include "link/response-file.h"

/* Starts zeroed. Its strings last until compile_line_release. */
struct compile_line {
	struct expansion given;
	struct string_list sources;			/* in C, C++ or Objective-C */
	const char *output;				/* or NULL */
	const char *target;				/* of clang; or NULL */
	const char *language;				/* of the last -x; or NULL */
	const char *dependency_file;			/* if it is named */
	bool writes_dependencies, through_preprocessor; /* -MD, and as -Wp,-MD */
	bool has_objects;				/* or any other input of the linker */
	bool preprocesses, stops_before_link, makes_no_code;
	bool optimises, at_level_3, lto, own_profile;
	bool reads_stdin, uses_pipe, is_probe;
};

/* The arguments end with NULL. Fails only at the limits on response files. */
bool compile_line_parse(struct compile_line *line, char *const *arguments, struct error *error);
void compile_line_release(struct compile_line *line);

/* Whether it makes optimised code from source. */
static inline bool compile_line_compiles(const struct compile_line *line)
{
	return line->sources.count && line->optimises;
}

static inline bool compile_line_links(const struct compile_line *line)
{
	return !line->stops_before_link && (line->has_objects || line->sources.count);
}

/* Whether the command should run exactly as it is. */
bool compile_line_passes_through(const struct compile_line *line);
/* Adds the files of make rules that it writes. */
void compile_line_dependency_files(const struct compile_line *line, struct string_list *files);

#endif
