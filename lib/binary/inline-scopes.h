/* The functions, inlined or not, and the source line that DWARF gives for an address. */
#ifndef BINARY_INLINE_SCOPES_H
#define BINARY_INLINE_SCOPES_H

#include "binary/dwarf-file.h"

struct source_line {
	uint32_t number;	/* 0 for code that the compiler ties to no line */
	uint32_t discriminator; /* which of the line's basic blocks, as DWARF has it */
};

struct scope {
	uint32_t parent;	 /* NONE unless it is inlined; there are under LIMIT_NESTING */
	uint32_t declared_at;	 /* the line; 0 if unknown: a function then has no children */
	struct source_line call; /* in the parent */
	name_id name;		 /* of an inlined one, mangled if the compiler recorded that */
	bool by_llvm;
	Dwarf_Die unit; /* the one with its line table, which is never in a .dwo file */
};

/* Starts zeroed. */
struct scopes {
	struct scope *list;
	size_t count, capacity;
	struct names names;
	uint32_t *innermost; /* for each address; NONE if it has none */
	/* Below this address the line table may speak of code that the linker discarded. */
	uint64_t discarded_end;
};

/* The addresses rise. Damaged parts of the DWARF are passed over. */
void scopes_find(struct scopes *scopes, const struct binary *binary, Dwarf *dwarf,
		 const uint64_t *addresses, size_t count);
/* The line of an address in that scope. In inlined code it is the innermost line. */
bool scope_find_line(const struct scope *scope, uint64_t address, struct source_line *line);
void scopes_release(struct scopes *scopes);

#endif
