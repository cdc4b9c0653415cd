/* The direct calls in a relocatable object, where relocations tell most targets. */
#ifndef BINARY_CALLS_RELOCATABLE_H
#define BINARY_CALLS_RELOCATABLE_H

#include "base/pair-map.h"
#include "binary/calls/branch.h"

struct object_call {
	const struct symbol *callee; /* NULL if this object does not define it */
	const char *name;
};

struct object {
	struct object_call *found; /* by the last object_find_calls */
	size_t count, capacity;

	struct binary *binary;
	const struct machine *machine;
	struct branches branches;
	Elf_Data *symbols, *section_numbers;
	size_t strings;
	struct map relocations; /* from an address to a place in the array below */
	GElf_Rela *entries;
	size_t entry_capacity;
};

/*
 * Gives each section of a binary from binary_from_memory its own addresses, and remakes the
 * binary's functions to match. Its machine is one that machine_of knows.
 */
bool object_init(struct object *object, struct binary *binary, struct error *error);
/* As calls_find. */
size_t object_find_calls(struct object *object, const struct symbol *function);
void object_release(struct object *object);

#endif
