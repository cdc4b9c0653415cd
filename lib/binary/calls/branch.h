/* What finding calls needs to know of an instruction set. */
#ifndef BINARY_CALLS_BRANCH_H
#define BINARY_CALLS_BRANCH_H

#include "binary/binary.h"

struct code {
	const unsigned char *bytes;
	size_t length;
	uint64_t address;
};

struct branch {
	uint64_t site, target;
	uint8_t operand;   /* how far past the site a relocation would apply */
	bool is_call;	   /* and not a jump */
	bool through_slot; /* the target is a pointer to the destination */
};

/* Starts zeroed; release with free(list). */
struct branches {
	struct branch *list;
	size_t count, capacity;
};

struct machine {
	/* Appends the calls and jumps whose target the instruction itself gives. */
	void (*find_branches)(struct code code, struct branches *branches);
	/* The GOT entry through which a PLT stub jumps; false if the code is no such stub. */
	bool (*stub_slot)(struct code code, uint64_t *slot);
	/* Whether an object's relocation, which lies within the code, is that of a branch. */
	bool (*relocates_branch)(struct code code, const GElf_Rela *relocation);
	/* Relocations that store a symbol's address in a GOT entry. */
	unsigned jump_slot, global_data;
	/* In an object, those that make a branch go through a symbol's GOT entry. */
	unsigned got_relative[3];
	/* A relocated branch goes this far beyond its symbol and addend. */
	unsigned addend_bias;
};

extern const struct machine machine_aarch64, machine_x86_64;

/* NULL for any other. */
const struct machine *machine_of(const GElf_Ehdr *header);

/* Ends code that starts at one of the binary's functions where that ends or the next begins. */
void code_trim(struct code *code, const struct binary *binary, const struct symbol *function);

void branches_add(struct branches *branches, struct branch branch);
/* Whether a branch to the start of another function is a call or a tail call. */
bool branch_is_a_call(const struct branch *branch, const char *from, const char *to);

/* The low bits of a word as a signed distance, to be added to an address. */
static inline uint64_t sign_extend(uint64_t word, unsigned bits)
{
	const uint64_t sign = UINT64_C(1) << (bits - 1);

	return ((word & (2 * sign - 1)) ^ sign) - sign;
}

/* The length of an x86 ModRM byte with the SIB byte and displacement that follow it. */
static inline size_t x86_modrm_length(const unsigned char *modrm)
{
	const unsigned mode = *modrm >> 6;
	const bool sib = mode != 3 && (*modrm & 7) == 4;
	const unsigned base = modrm[sib] & 7;

	return 1u + sib + (mode == 1) + (mode == 2 || (mode == 0 && base == 5) ? 4u : 0);
}

#endif
