/* How to get from a frame to its caller's, reduced from a binary's call frame information. */
#ifndef UNWIND_CFI_H
#define UNWIND_CFI_H

#include <elfutils/libdw.h>

#include "binary/binary.h"
#include "unwind/arch.h"

/* What a value can be based on, besides a register's DWARF number. */
enum {
	BASE_CFA = PROCESSOR_REGISTERS,
	BASE_UNKNOWN,
};

/* base + offset, or the word stored there. */
struct register_rule {
	int32_t offset;
	uint8_t base;
	bool load;
};

/* The CFA, or canonical frame address, is the caller's stack pointer. */
struct cfi_rule {
	struct register_rule cfa, return_address, bases[PROCESSOR_FRAME_BASES];
	bool signal; /* the caller was interrupted, so its address is not after a call */
};

/* The tables of one binary, each opened on first use. Starts zeroed. */
struct cfi {
	bool tried_eh_frame, tried_debug_frame;
	Dwarf_CFI *eh_frame;
	Elf *debug_file;
	Dwarf *debug;
};

/* The rule of code that keeps a frame pointer. */
struct cfi_rule cfi_rule_of_frame_pointer(const struct processor *processor);
/* From .eh_frame, else .debug_frame, else the frame pointer. Slow enough to be worth caching. */
struct cfi_rule cfi_rule_at(struct cfi *cfi, const struct binary *binary,
			    const struct processor *processor, uint64_t address);
/* Call it before releasing the binary. */
void cfi_release(struct cfi *cfi);

#endif
