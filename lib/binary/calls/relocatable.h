/* The direct calls in a relocatable object, where relocations tell most targets. */
#ifndef BINARY_CALLS_RELOCATABLE_H
#define BINARY_CALLS_RELOCATABLE_H

#include "base/pair-map.h"
#include "binary/calls/branch.h"
#include "binary/object-file.h"

struct relocatable_call {
	const struct symbol *callee; /* NULL if this object does not define it */
	const char *name;
};

struct relocatable {
	struct relocatable_call *found; /* by the last relocatable_find_calls */
	size_t count, capacity;

	struct binary *binary;
	const struct machine *machine;
	struct branches branches;
	struct object file;
	struct map relocations; /* from an address to a place in the array below */
	GElf_Rela *entries;
	size_t entry_capacity;
};

/*
 * Gives each section of a binary from binary_from_memory its own addresses, and makes the
 * binary's functions to match. Its machine is one that machine_of knows.
 */
bool relocatable_init(struct relocatable *object, struct binary *binary, struct error *error);
/* As calls_find. */
size_t relocatable_find_calls(struct relocatable *object, const struct symbol *function);
void relocatable_release(struct relocatable *object);

#endif
