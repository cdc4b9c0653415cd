/*
 * Addresses from a target, counted by function. Memory follows the number of functions and of
 * edges between them; with source lines, the number of distinct addresses in the code.
 */
#ifndef IMPORT_PC_TRACE_H
#define IMPORT_PC_TRACE_H

#include <stdio.h>

#include "import/common/address-counts.h"
#include "import/pc/ranges.h"

/* Starts zeroed, but for the settings. */
struct trace {
	/* Settings. */
	uint64_t offset; /* from the link's addresses to the target's */
	bool thumb;	 /* bit 0 of an address is not part of it */
	bool lines;	 /* cleared if there are none to be had */

	struct binary binary; /* zeroed if the functions came from a table */
	struct ranges ranges;
	struct map edges; /* between ranges, from NONE for a caller that is in none */
	/* With lines: the edges, and the hits that are in just one range. */
	struct address_counts counts;
	uint64_t total, outside;
	uint64_t first_outside; /* as the dump gave it */
	bool has_calls;
};

/* From an ELF file or a table. Release the trace even on failure. */
bool trace_load_functions(struct trace *trace, const char *path, struct error *error);
/* The link-time address for one that the target gave. */
uint64_t trace_address(const struct trace *trace, uint64_t address);

/* A trace has hits or calls, not both. A call also counts as a hit on its callee. */
void trace_hit(struct trace *trace, uint64_t address, uint64_t count);
void trace_call(struct trace *trace, uint64_t site, uint64_t callee, uint64_t count);
/* Call after the last hit or call; fails if none was in a function. The name is the dump's. */
bool trace_finish(struct trace *trace, const char *name, struct error *error);

void trace_to_profile(const struct trace *trace, const char *name, struct profile *profile);
/* Each function's least, shared and greatest percentage, and that of the hits in none. */
void trace_report(const struct trace *trace, FILE *stream);
void trace_release(struct trace *trace);

#endif
