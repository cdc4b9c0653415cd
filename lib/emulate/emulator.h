/*
 * Finding the branches that a stopped x86-64 thread is about to take, by interpreting its code on
 * a copy of its registers and memory. The thread itself is not touched. The emulator knows what
 * compilers and the C library's string functions commonly use, and stops at anything else, such
 * as a system call. It assumes a little-endian host.
 */
#ifndef EMULATE_EMULATOR_H
#define EMULATE_EMULATOR_H

#include "emulate/snapshot.h"

/* Positions in general, which has the processor's sixteen in the order of their encoding. */
enum {
	GENERAL_AX,
	GENERAL_CX,
	GENERAL_DX,
	GENERAL_BX,
	GENERAL_SP,
	GENERAL_BP,
	GENERAL_SI,
	GENERAL_DI,
	GENERAL_MASKS = 16, /* AVX-512's eight */
	GENERAL_FS_BASE = GENERAL_MASKS + 8,
	GENERAL_ZERO,
	GENERAL_COUNT
};

enum {
	VECTOR_COUNT = 32,
	VECTOR_BYTES = 64
};

struct vector {
	unsigned char bytes[VECTOR_BYTES];
};

struct flags {
	bool carry, parity, zero, sign, overflow;
};

struct emulated_thread {
	uint64_t pc, general[GENERAL_COUNT];
	struct flags flags;
	struct vector vectors[VECTOR_COUNT];
};

/* Instructions that ran in sequence, of which the last branched. */
struct branch_record {
	uint64_t first, last, target;
	uint32_t instructions;
	bool indirect; /* a call or jump, through a register or memory */
};

/* Starts zeroed. It is large, and keeps decoded instructions from one run to the next. */
struct emulator {
	struct emulated_thread thread;
	struct snapshot memory;
	struct branch_record *records;
	size_t record_count, record_capacity;
	struct operation *decoded;
	uint32_t runs, steps_left;
};

/* Fills in the records, once the caller has set the thread and started the snapshot. */
void emulator_run(struct emulator *emulator, uint32_t most_instructions);
void emulator_release(struct emulator *emulator);

#endif
