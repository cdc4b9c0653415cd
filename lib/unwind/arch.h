/* All that unwinding needs to know about a processor. */
#ifndef UNWIND_ARCH_H
#define UNWIND_ARCH_H

#include <stdbool.h>
#include <stdint.h>

enum {
	/* Enough for the DWARF numbers of the integer registers, and for the kernel's. */
	PROCESSOR_REGISTERS = 33,
	PROCESSOR_FRAME_BASES = 2
};

struct processor {
	const char *name; /* as uname -m spells it */
	/* For sample_regs_user: the registers worth sampling. */
	uint64_t sample_mask;
	/* The DWARF number of each register, in the order of the kernel's asm/perf_regs.h. */
	const uint8_t *dwarf_numbers;
	unsigned register_count;
	/* DWARF numbers. A frame is found from sp or a base; bases[0] is the frame pointer. */
	uint8_t pc, sp, bases[PROCESSOR_FRAME_BASES];
	/* Where a call leaves the return address; PROCESSOR_REGISTERS for the stack. */
	uint8_t link;
	/* The bits of a return address that pointer authentication does not use. */
	uint64_t address_mask;
};

/* These return NULL for a processor whose stacks we cannot unwind. */
const struct processor *processor_named(const char *name);
const struct processor *processor_native(void);

#endif
