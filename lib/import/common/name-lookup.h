/* The functions of a binary that a profiler may have meant by a name. */
#ifndef IMPORT_COMMON_NAME_LOOKUP_H
#define IMPORT_COMMON_NAME_LOOKUP_H

#include "base/group-by.h"
#include "base/pair-map.h"
#include "binary/binary.h"

/* Starts zeroed but for every_function. Add all names, resolve once, then get their matches. */
struct name_lookup {
	/*
	 * Also match a function's cold parts, and every static function of the name. This is for
	 * callers that have an address to choose among the matches with.
	 */
	bool every_function;
	struct names keys;
	struct map matches; /* key, position in the binary's functions */
	struct groups by_key;
};

/*
 * The name is a symbol, a first address such as 0x1040, or demangled: with or without parameters,
 * template arguments or Rust's hash. Returns its key.
 */
name_id name_lookup_add(struct name_lookup *lookup, const char *name);
void name_lookup_resolve(struct name_lookup *lookup, const struct binary *binary);
/* Positions in the binary's functions, the largest function first and cold parts last. */
struct group name_lookup_get(const struct name_lookup *lookup, name_id key);
void name_lookup_release(struct name_lookup *lookup);

/* Whether the name is one way to print the symbol. */
bool name_matches_symbol(const char *name, const char *symbol);
/* The length of a name without @plt, @VERSION or @@VERSION. */
size_t name_unversioned_length(const char *name);
/* The length without an offset into the function: +37, +0x25 or +0x25/0x80. */
size_t name_length_without_offset(const char *name, size_t length);
/* Whether the name is just an address. */
bool name_is_address(const char *name, uint64_t *address);

#endif
