/*
 * The targets of switches and computed gotos. Nothing says which data is a table or where it ends,
 * so all that a function refers to is tried as one. Only the starts of instructions are believed,
 * so an entry that is read in error does no more than split a block.
 */
#ifndef BINARY_BLOCKS_JUMP_TABLES_H
#define BINARY_BLOCKS_JUMP_TABLES_H

#include "binary/blocks/traversal.h"

/* The pointers into functions that the loader fills in; lld leaves them 0. Starts zeroed. */
struct code_pointers {
	struct map by_address;
	bool read;
};

void jump_tables_follow(struct traversal *traversal);

#endif
