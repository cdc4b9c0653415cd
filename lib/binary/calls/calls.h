/* The direct calls in the machine code of a linked binary, one function at a time. */
#ifndef BINARY_CALLS_CALLS_H
#define BINARY_CALLS_CALLS_H

#include "base/pair-map.h"
#include "binary/binary.h"
#include "binary/calls/branch.h"

struct call {
	uint64_t site;		     /* the address of the instruction */
	const struct symbol *callee; /* one of the binary's functions */
	bool is_jump;
};

struct calls {
	struct call *found; /* by the last calls_find, in the order of their sites */
	size_t count, capacity;

	const struct binary *binary;
	const struct machine *machine;
	struct branches branches;
	struct map slots; /* from a GOT entry to the address that the loader will put there */
};

/*
 * The binary has its symbols already, and outlives this. Returns false for a machine whose code
 * cannot be read; calls_find then finds nothing, and calls_release is still due.
 */
bool calls_init(struct calls *calls, const struct binary *binary);
/*
 * The calls and tail calls from one of binary->functions to the start of another or itself,
 * also through the PLT or GOT. A jump between a function and its cold part is no call, and the
 * calls that such a part makes are its own. Returns their count.
 */
size_t calls_find(struct calls *calls, const struct symbol *function);
void calls_release(struct calls *calls);

#endif
