/* What a linker's arguments ask for, as far as ordering cares. */
#ifndef LINK_COMMAND_LINE_H
#define LINK_COMMAND_LINE_H

#include "link/linker-options.h"
#include "link/response-file.h"

/* What comes before the name of a library among the inputs. No file's name starts with a dash. */
#define INPUT_LIBRARY "-l"
#define INPUT_STATIC_LIBRARY "-static-l"

/* Starts zeroed. Its strings, and those that it puts in the settings, last until link_line_release.
 */
struct link_line {
	struct expansion given;
	struct string_list arguments;	   /* all but our own */
	struct string_list trial;	   /* and without what names an output or strips symbols */
	struct string_list inputs;	   /* files and libraries */
	struct string_list whole_archives; /* those of them under --whole-archive */
	struct string_list roots;	   /* symbols that options such as -u and -e ask for */
	struct string_list directories;	   /* of -L */
	const char *output;
	const char *dependency_file;  /* or NULL */
	const char *own_layout;	      /* a linker script or order file; or NULL */
	const char *use_ld;	      /* collect2's -fuse-ld=NAME; or NULL */
	bool has_settings;	      /* some of our own options were given */
	bool is_static, is_whole;     /* for the next input */
	unsigned pushed_states;	      /* is_static and is_whole, two bits for each --push-state */
	bool exports;		      /* any symbol of default visibility may be exported */
	bool collects_garbage, folds; /* --gc-sections, --icf */
	bool relocatable, query, strips, places_text, pie, no_dynamic_linker;
};

/* The arguments end with NULL. */
bool link_line_parse(struct link_line *line, struct settings *settings, char *const *arguments,
		     struct error *error);
void link_line_release(struct link_line *line);
/* Adds an option at the end, for a trial link too. */
void link_line_add_option(struct link_line *line, const char *option);

/* Whether it only asks the linker about itself. */
static inline bool link_line_is_query(const struct link_line *line)
{
	return line->query || !line->inputs.count;
}

/* Whether autoconf, CMake, Meson or Go is trying out the compiler. */
bool link_line_is_probe(const struct link_line *line);

#endif
