/*
 * Reading backwards from a supposed return address. Unlike binary/calls/calls.h this sees indirect
 * calls, and needs no decoder for the rest of the instruction set; but data can look like a call.
 */
#ifndef BINARY_CALLS_RETURN_ADDRESS_H
#define BINARY_CALLS_RETURN_ADDRESS_H

#include "binary/binary.h"

enum call_kind {
	CALL_NONE,
	CALL_UNKNOWN, /* the machine is not one that we read, or the file lacks the code */
	CALL_INDIRECT,
	CALL_DIRECT,
};

/* The call instruction that ends just before the address; a direct one sets *target. */
enum call_kind call_before(const struct binary *binary, uint64_t address, uint64_t *target);
/* The function that a direct call names, given the call's last byte; or NULL. */
const struct symbol *function_called_at(const struct binary *binary, uint64_t site);

#endif
