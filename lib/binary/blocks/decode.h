/* What following control flow needs to know of an x86-64 instruction. */
#ifndef BINARY_BLOCKS_DECODE_H
#define BINARY_BLOCKS_DECODE_H

#include "binary/calls/branch.h"

enum transfer {
	TRANSFER_NONE,
	TRANSFER_CONDITIONAL,
	TRANSFER_JUMP,
	TRANSFER_INDIRECT_JUMP,
	TRANSFER_CALL, /* or a system call or trap: the next instruction may or may not follow */
	TRANSFER_END,  /* a return, a jump through the GOT, or a deliberate fault */
};

struct decoded {
	size_t length;
	enum transfer transfer;
	uint64_t target;    /* of a direct jump or call; otherwise 0 */
	uint64_t reference; /* any other address that it seems to name; or 0 */
	bool accesses;	    /* it surely reads or writes there */
	bool is_padding;
};

/* False if the bytes at the offset are nothing that a program could run. */
bool decode_instruction(const struct binary *binary, struct code code, size_t offset,
			struct decoded *decoded);

#endif
