/* The wire format of protocol buffers, read in place from memory. */
#ifndef IMPORT_PPROF_WIRE_H
#define IMPORT_PPROF_WIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The first thing that was wrong. Once it has a cause, every message seems to have ended. */
struct wire_fault {
	const char *cause;
	const unsigned char *at;
};

/* What is left to read of a message, a string or a list of numbers. */
struct wire {
	const unsigned char *at, *end;
	struct wire_fault *fault;
};

/*
 * The contents of the next field of that number, passing over all others. A single number is a
 * list of one, so repeated numbers read the same whether or not they were packed.
 */
bool wire_next_field(struct wire *message, uint64_t number, struct wire *contents);
bool wire_next_number(struct wire *list, uint64_t *value);
/* The value of a field that is not repeated; 0 if it is absent. */
uint64_t wire_number(struct wire message, uint64_t number);
/* Notes a fault at the current position, unless there was an earlier one. Returns false. */
bool wire_fail(const struct wire *wire, const char *cause);

#endif
