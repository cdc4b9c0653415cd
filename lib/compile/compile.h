/* Running a compiler with a profile, and without it if that fails. */
#ifndef COMPILE_COMPILE_H
#define COMPILE_COMPILE_H

#include <stdbool.h>

/* The arguments of prof-cc's options. The strings may be NULL. */
struct compile_settings {
	const char *profile, *database;
	bool stale;
};

/* The command ends with NULL. Returns the status to exit with, unless it becomes the compiler. */
int compile_command(const struct compile_settings *settings, char **command);

#endif
