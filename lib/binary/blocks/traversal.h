/*
 * Following control flow through a function and its cold parts, and marking each byte with what
 * it is. On any sign that data has been taken for code, the whole traversal fails.
 */
#ifndef BINARY_BLOCKS_TRAVERSAL_H
#define BINARY_BLOCKS_TRAVERSAL_H

#include "base/pair-map.h"
#include "binary/calls/branch.h"

struct block_finder;

enum {
	MARK_CODE = 1 << 0,
	MARK_START = 1 << 1,  /* of an instruction */
	MARK_LEADER = 1 << 2, /* the start of a block */
	MARK_ROOT = 1 << 3,   /* a leader that is reached by no known edge */
	MARK_TARGET = 1 << 4, /* a leader that is more than the return address of a call */
	/* These two are on the last byte of an instruction. */
	MARK_LAST = 1 << 5,	/* of a block, with explicit edges */
	MARK_LEAVES = 1 << 6,	/* control may go elsewhere than along those edges */
	MARK_TAKEN = 1 << 7,	/* the code takes this address, of a label or of data */
	MARK_ACCESSED = 1 << 8, /* the code reads or writes here */
	MARK_SWEPT = 1 << 9,	/* an instruction starts here if what precedes it is code */
};

/* One of binary.functions. */
struct function_part {
	const struct symbol *function;
	struct code code;
	uint16_t *marks; /* for each byte */
};

struct flow_edge {
	uint64_t from, to;
};

/* Starts zeroed but for the finder. */
struct traversal {
	struct block_finder *finder;
	struct function_part *parts;
	struct flow_edge *edges; /* from the address of a branch, perhaps to what is not code */
	uint64_t *pending;
	size_t part_count, part_capacity, edge_count, edge_capacity, pending_count,
		pending_capacity;
	struct map references; /* the addresses that the code names outside itself */
	struct branches branches;
	bool has_indirect_jump;
	bool incomplete; /* some code is reached in a way that the edges do not show */
	bool failed;
};

/* Marks all the code that the function's entry, landing pads and jump tables lead to. */
void traversal_run(struct traversal *traversal, const struct symbol *function);
/* Whether nothing but padding was left unmarked. */
bool traversal_is_complete(const struct traversal *traversal);
void traversal_release(struct traversal *traversal);

/* The part that holds the address, or NULL. It lasts until the traversal goes on. */
const struct function_part *traversal_part_at(const struct traversal *traversal, uint64_t address);
/*
 * Goes on from an address that a table gives, provided that an instruction starts there when the
 * function is decoded in sequence. False if the address is inside an instruction.
 */
bool traversal_follow_root(struct traversal *traversal, uint64_t address);

#endif
