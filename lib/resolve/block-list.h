/* The field "blocks" of an unresolved profile's entries. Nothing here needs the binary. */
#ifndef RESOLVE_BLOCK_LIST_H
#define RESOLVE_BLOCK_LIST_H

#include "import/common/block-coverage.h"

/* An entry is named by its address. */
name_id entry_name(struct profile *profile, uint64_t address);
bool entry_name_parse(const char *name, uint64_t *address, struct error *error);

/* It sets the error if it returns false. */
typedef bool block_visitor(void *context, struct covered_block block);

/* Visits each block of the entry that has this name and these facts. */
bool block_list_parse(const struct names *names, name_id entry, const struct facts *facts,
		      block_visitor *visit, void *context, struct error *error);
/*
 * Lists blocks, which rise from the address on, on its entry and as many more as they need.
 * The entry must have its ran and first.
 */
void block_list_add(struct profile *profile, uint64_t address, const struct covered_block *blocks,
		    size_t count);

#endif
