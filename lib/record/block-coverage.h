/*
 * Which basic blocks of a module ran, in each run and over all runs, and which still need a
 * breakpoint. A function's blocks are found when it is first entered.
 */
#ifndef RECORD_BLOCK_COVERAGE_H
#define RECORD_BLOCK_COVERAGE_H

#include "binary/blocks/blocks.h"
#include "binary/inlined-instances.h"

enum block_mode {
	BLOCKS_NONE,
	BLOCKS_INLINED, /* enough of them to tell which inlined functions ran */
	BLOCKS_ALL,
};

struct block_state {
	uint64_t rank_sum; /* as for a function */
	uint64_t awaited;  /* the cost that a trace from here is to stand for; see branch-sampling.h
			    */
	uint32_t runs;
	bool planted; /* it has had a breakpoint in some process */
	bool unseen;  /* it needed one, and could not have it */
	bool wanted;  /* set by run_blocks_choose */
};

/* A block, and an inlined function that has code in it. */
struct inlined_code {
	uint32_t block, origin;
	bool between; /* it is a mere point, which may belong to the block before: both must run */
};

/* Starts zeroed but for the mode and the finder's binary. */
struct block_coverage {
	enum block_mode mode;
	struct block_finder finder;
	struct block_state *states; /* for each of the finder's blocks, and to spare */
	size_t state_count, planted_count;
	uint64_t untraced; /* the cost of the samples since one was last awaited */

	struct inline_reader *reader;
	struct inlined_code *inlined; /* by graph */
	size_t inlined_count, inlined_capacity;
	size_t *inlined_ends; /* for each graph, where its part of inlined ends */
	size_t end_capacity;
};

/* Starts zeroed. */
struct run_blocks {
	uint32_t *ranks; /* for each block: how many functions had been entered when it ran; or 0 */
	bool *entered;	 /* for each origin of an inlined function */
	size_t rank_count, entered_count;
};

/* Finds the blocks of a function that a run enters. Returns their graph, or NONE if of no use. */
uint32_t run_blocks_prepare(const struct run_blocks *run, struct block_coverage *coverage,
			    const struct symbol *function);
/* Notes that the block ran, and what follows from that. The rank is above 0. */
void run_blocks_note(struct run_blocks *run, const struct block_coverage *coverage, uint32_t graph,
		     uint32_t block, uint32_t rank);
/* Sets wanted for each block of the graph. */
void run_blocks_choose(const struct run_blocks *run, struct block_coverage *coverage,
		       uint32_t graph);

static inline bool run_blocks_ran(const struct run_blocks *run, uint32_t block)
{
	return block < run->rank_count && run->ranks[block];
}

/* The block that starts at the link-time address, if it has ever had a breakpoint; or NONE. */
uint32_t block_coverage_planted_at(const struct block_coverage *coverage, uint64_t address);
void block_coverage_release(struct block_coverage *coverage);

#endif
