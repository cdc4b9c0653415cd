/* All that tracing needs to know of the processor. The functions act on a stopped thread. */
#ifndef RECORD_ARCH_H
#define RECORD_ARCH_H

#include <gelf.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <sys/user.h>

#include "emulate/emulator.h"
#include "record/memory.h"

struct instruction {
	unsigned char bytes[4];
	size_t size;
};

struct cpu {
	GElf_Half machine; /* EM_NONE where breakpoints are not implemented */
	uint32_t audit_arch;
	struct instruction trap, system_call;
	uint64_t trap_advance; /* how far past a trap the program counter is left */
	int trap_code;	       /* its si_code */
	uint64_t red_zone;     /* bytes in use below the stack pointer */
};

extern const struct cpu cpu;

struct registers {
#if defined(__x86_64__) || defined(__aarch64__)
	struct user_regs_struct user;
#else
	uint64_t user;
#endif
};

struct position {
	uint64_t pc, sp;
};

/* Cheaper than registers_read, and false in the same cases. */
bool position_read(struct position *position, pid_t thread);
/* Valid at a function's first instruction. 0 if unknown. */
uint64_t position_return_address(const struct position *position, struct memory memory);

/* False also for a thread that runs another instruction set, as a 32-bit program does. */
bool registers_read(struct registers *registers, pid_t thread);
bool registers_write(const struct registers *registers, pid_t thread);

/* On x86-64 alone. It leaves out pc, and takes the registers that AVX added to be 0. */
bool registers_read_for_emulator(struct emulated_thread *registers, pid_t thread);

uint64_t registers_pc(const struct registers *registers);
uint64_t registers_sp(const struct registers *registers);
/* Puts a thread that has trapped at the address back there. */
void registers_rewind(pid_t thread, uint64_t address);
/* Prepares for the system call instruction at pc. */
void registers_set_call(struct registers *registers, uint64_t pc, uint64_t number,
			const uint64_t arguments[4]);
/* If a call is failing with EINTR, makes it start again unless a signal handler runs first. */
bool registers_restart_call(struct registers *registers);
/* If the kernel means to continue a call by restart_syscall, makes it fail with EINTR instead. */
bool registers_cancel_continuation(struct registers *registers);

#endif
