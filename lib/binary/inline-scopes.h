/*
 * The functions, inlined or not, that debug information puts around an address. This goes to
 * libdw because libbfd 2.40 loses the inlined code that clang's DWARF 5 describes by range list
 * index, and no libbfd gives the discriminator of an inlined call.
 */
#ifndef BINARY_INLINE_SCOPES_H
#define BINARY_INLINE_SCOPES_H

#include "binary/dwarf-file.h"
#include "binary/source-lines.h"

struct scope {
	uint32_t parent;	 /* NONE unless it is inlined; there are under LIMIT_NESTING */
	uint32_t declared_at;	 /* the line; 0 if unknown: a function then has no children */
	struct source_line call; /* in the parent */
	name_id name;		 /* of an inlined one, mangled if the compiler recorded that */
	bool by_llvm;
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
void scopes_release(struct scopes *scopes);

#endif
