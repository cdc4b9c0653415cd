/* Finding the symbols of a build by its build-id alone. */
#ifndef RESOLVE_FIND_SYMBOLS_H
#define RESOLVE_FIND_SYMBOLS_H

#include "binary/binary.h"

/* Where to look before the system's debug directory and debuginfod. */
struct symbol_places {
	const char *binary;		/* or NULL */
	const char *const *directories; /* ends with NULL, and outlives the binary */
};

/*
 * Opens a file that has the build's symbols, and if possible one with its DWARF; it may lack the
 * code. The build-id must be hex digits. Where there are no symbols the binary is left zeroed,
 * which is no failure.
 */
bool find_symbols(struct binary *binary, const char *build_id, const struct symbol_places *places,
		  struct error *error);

#endif
