/* The functions of a binary that a profiler may have meant by a name. */
#ifndef IMPORT_COMMON_NAME_LOOKUP_H
#define IMPORT_COMMON_NAME_LOOKUP_H

#include "base/group-by.h"
#include "base/pair-map.h"
#include "binary/binary.h"

/* Starts zeroed but for the option. Ask about every name, resolve once, then read the answers. */
struct spellings {
	/* For a caller with addresses: a name also means its cold parts and same-named statics. */
	bool every_function;
	struct names keys;
	struct map matches; /* key, position in the binary's functions */
	struct groups by_key;
};

/*
 * The name is a symbol, a first address such as 0x1040, or demangled: with or without parameters,
 * template arguments or Rust's hash. Returns its key.
 */
name_id spellings_ask(struct spellings *spellings, const char *name);
void spellings_resolve(struct spellings *spellings, const struct binary *binary);
/* Positions in the binary's functions, the largest function first and cold parts last. */
struct group spellings_get(const struct spellings *spellings, name_id key);
void spellings_release(struct spellings *spellings);

/* Whether the name is one way to print the symbol. */
bool spelling_fits(const char *name, const char *symbol);
/* The length of a name without @plt, @VERSION or @@VERSION. */
size_t spelling_length(const char *name);
/* The length without an offset into the function: +37, +0x25 or +0x25/0x80. */
size_t spelling_without_offset(const char *name, size_t length);
/* Whether the name is just an address. */
bool spelling_address(const char *name, uint64_t *address);

#endif
