/* Unlike gcc, clang does not tell the linker that it runs where it would have looked for one. */
#ifndef LINK_CLANG_SEARCH_PATH_H
#define LINK_CLANG_SEARCH_PATH_H

/*
 * If clang is our parent, asks it which program of this name it would have run, but for the -B
 * that led it to us. Gives a path for the caller to free, or NULL.
 */
char *clang_find_program(const char *name);

#endif
