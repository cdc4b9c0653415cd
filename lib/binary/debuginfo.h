/* The symbols of stripped binaries, through libdw. */
#ifndef BINARY_DEBUGINFO_H
#define BINARY_DEBUGINFO_H

#include "binary/binary.h"

/*
 * Where the binary is stripped, takes its symbols from a debug file, from .gnu_debugdata, or
 * from debuginfod when DEBUGINFOD_URLS is set; symbol_source tells. Debug files are sought
 * beside it and in /usr/lib/debug, under root if that is not NULL.
 */
void binary_find_symbols(struct binary *binary, const char *root);

/* The same, without debuginfod. */
void binary_find_local_symbols(struct binary *binary, const char *root);
/* The path of a build's debug file in /usr/lib/debug or from debuginfod, to free; or NULL. */
char *debug_file_find(const char *build_id);

/* Whether the file itself has it. */
bool binary_has_dwarf(const struct binary *binary);

/* False if it is still stripped, wholly or of its static functions. */
bool binary_has_every_symbol(const struct binary *binary);

/*
 * The file with the binary's DWARF, for the caller to free: itself, the debug file that its
 * symbols came from, or one that is sought in the same places now. NULL if there is none.
 */
char *binary_find_dwarf(const struct binary *binary);

/*
 * dwz moves the DWARF that several files share into an alt file. Returns its absolute path, for the
 * caller to free; NULL if there is none, or after a warning.
 */
char *dwarf_file_find_alt(const char *path, const struct binary *binary);

/*
 * binary_open and binary_find_symbols for a file that the user named. Fails if it has no
 * function, and warns if it has only the exported ones.
 */
bool binary_open_with_symbols(struct binary *binary, const char *path, struct error *error);
/* The same for the binary that a profile is being made of, where other advice fits. */
bool binary_open_profiled(struct binary *binary, const char *path, struct error *error);

#endif
