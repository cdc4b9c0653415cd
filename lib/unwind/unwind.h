/* Walking a copy of a stack, a frame at a time. */
#ifndef UNWIND_UNWIND_H
#define UNWIND_UNWIND_H

#include "unwind/cfi.h"

/* A thread's registers, and a copy of its stack from the stack pointer up. Both are borrowed. */
struct stack_snapshot {
	const unsigned char *registers, *stack;
	uint64_t register_mask; /* which registers there are, numbered as in asm/perf_regs.h */
	size_t register_count, stack_size;
	bool swapped; /* the words are in the other byte order */
};

struct unwinder {
	const struct processor *processor;
	const struct stack_snapshot *snapshot;
	uint64_t stack_start;
	uint64_t values[BASE_UNKNOWN + 1]; /* by DWARF number, and then the CFA */
	uint64_t known;			   /* a bit for each of those */
	/* In the present frame: the instruction that was interrupted, or a byte of the call. */
	uint64_t address;
};

/* Starts at the innermost frame. False if the snapshot lacks the pc or the stack pointer. */
bool unwinder_start(struct unwinder *unwinder, const struct processor *processor,
		    const struct stack_snapshot *snapshot);
/* Moves to the caller, given the rule at the address. False at the end of the stack or copy. */
bool unwinder_step(struct unwinder *unwinder, const struct cfi_rule *rule);

#endif
