/* Walking a copy of a stack, a frame at a time. */
#ifndef UNWIND_UNWIND_H
#define UNWIND_UNWIND_H

#include "sampling/event.h"
#include "unwind/cfi.h"

struct unwinder {
	const struct processor *processor;
	const struct event *event;
	uint64_t stack_start;
	uint64_t values[BASE_UNKNOWN + 1]; /* by DWARF number, and then the CFA */
	uint64_t known;			   /* a bit for each of those */
	/* In the present frame: the instruction that was interrupted, or a byte of the call. */
	uint64_t address;
};

/* Starts at the innermost user frame. False if the sample lacks the registers. */
bool unwinder_start(struct unwinder *unwinder, const struct processor *processor,
		    const struct event *event);
/* Moves to the caller, given the rule at the address. False at the end of the stack or copy. */
bool unwinder_step(struct unwinder *unwinder, const struct cfi_rule *rule);

#endif
