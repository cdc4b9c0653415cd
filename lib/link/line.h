/* What a linker's arguments ask for, as far as ordering cares. */
#ifndef LINK_LINE_H
#define LINK_LINE_H

#include "link/response.h"
#include "link/settings.h"

/* Starts zeroed. Its strings, and those that it puts in the settings, last until line_release. */
struct link_line {
	struct expansion given;
	struct words arguments; /* all but our own */
	struct words trial;	/* and without what names an output or strips symbols */
	struct words inputs;	/* the files that are named outright */
	struct words libraries, static_libraries, directories; /* of -l and -L */
	const char *output;
	const char *dependency_file; /* or NULL */
	const char *own_layout;	     /* a linker script or order file; or NULL */
	const char *use_ld;	     /* collect2's -fuse-ld=NAME; or NULL */
	bool is_static;		     /* for the next -l */
	bool relocatable, query, strips, places_text;
};

/* The arguments end with NULL. */
bool line_parse(struct link_line *line, struct settings *settings, char *const *arguments,
		struct error *error);
void line_release(struct link_line *line);

static inline bool line_has_settings(const struct link_line *line)
{
	return line->arguments.count < line->given.words.count;
}

/* Whether it only asks the linker about itself. */
static inline bool line_is_query(const struct link_line *line)
{
	return line->query ||
	       !(line->inputs.count || line->libraries.count || line->static_libraries.count);
}

/* Whether autoconf, CMake or Meson is trying out the compiler. */
bool line_is_probe(const struct link_line *line);

#endif
