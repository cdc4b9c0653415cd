/*
 * The basic blocks of x86-64 functions, found one function at a time by following control flow.
 * A block is given only where an instruction surely starts, since it may get a breakpoint. It
 * also ends at each call, which may not return.
 */
#ifndef BINARY_BLOCKS_BLOCKS_H
#define BINARY_BLOCKS_BLOCKS_H

#include "binary/blocks/jump-tables.h"
#include "binary/eh-frame.h"

struct basic_block {
	uint64_t address;
	uint32_t size;
	uint32_t dominator; /* the nearest block that must run before this one can; or NONE */
	bool implied;	    /* it always goes on to a block that it dominates */
};

/* A function with its cold parts. Its blocks are consecutive in the finder, and rise by address. */
struct flow_graph {
	uint32_t first, count;
	/* All its code is in these blocks. If not, the dominators may be wrong. */
	bool complete;
};

/* Starts zeroed but for the binary. Blocks and graphs keep their positions as more are found. */
struct block_finder {
	const struct binary *binary;
	struct basic_block *blocks;
	struct flow_graph *graphs;
	size_t block_count, block_capacity, graph_count, graph_capacity;
	uint32_t *graph_of; /* for each of binary.functions: a position in graphs plus 1, or 0 */
	struct fde *fdes;   /* those with an LSDA, by address */
	size_t fde_count;
	struct code_pointers pointers;
};

/* The position of the function's graph, which is empty if its code cannot be made sense of. */
uint32_t blocks_find(struct block_finder *finder, const struct symbol *function);
/* The same if it has been found already; otherwise NONE, as for a function that is NULL. */
uint32_t blocks_graph_of(const struct block_finder *finder, const struct symbol *function);
/* The position of the graph's first block to end beyond the address, or the one after its last. */
uint32_t blocks_from(const struct block_finder *finder, uint32_t graph, uint64_t address);
/* The position of the block that holds the address, among those found so far; or NONE. */
uint32_t blocks_at(const struct block_finder *finder, uint64_t address);
void blocks_release(struct block_finder *finder);

#endif
