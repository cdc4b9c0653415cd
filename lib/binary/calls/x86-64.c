/*
 * x86-64, decoded just far enough to know each instruction's length. Searching for opcode bytes
 * would do for long branches, but cannot tell a two-byte tail call from part of an operand.
 *
 * Zydis is not used here. Even its minimal mode nearly doubles the time that elf2prof takes on a
 * large program, and prof-ld and libprofiledb, which whole distributions build with, would need it.
 */
#include <string.h>

#include "base/number.h"
#include "binary/calls/branch.h"

enum {
	LONGEST_PREFIXES = 14,
	/* Decoding never looks further than this, whatever the bytes. */
	WINDOW = 32,
};

/* What follows an opcode. The low bits are the size of its immediate operand. */
enum {
	IMMEDIATE = 0x0f,
	MODRM = 0x10,
	BRANCH = 0x20,
	PREFIX = 0x40,
	IRREGULAR = 0x80,

	NO = 0,
	IB = 1,
	IW = 2,
	IZ = 4, /* but 2 after the operand-size prefix */
	RM = MODRM,
	RB = MODRM | IB,
	RZ = MODRM | IZ,
	JB = BRANCH | IB,
	JZ = BRANCH | IZ,
	PF = PREFIX,
	XX = IRREGULAR,
};

/* The opcode maps of Intel's Software Developer's Manual, volume 2, appendix A. */
static const unsigned char one_byte[256] = {
	RM, RM, RM, RM, IB, IZ, NO, NO, RM, RM, RM, RM, IB, IZ, NO, XX, /* 00 */
	RM, RM, RM, RM, IB, IZ, NO, NO, RM, RM, RM, RM, IB, IZ, NO, NO, /* 10 */
	RM, RM, RM, RM, IB, IZ, PF, NO, RM, RM, RM, RM, IB, IZ, PF, NO, /* 20 */
	RM, RM, RM, RM, IB, IZ, PF, NO, RM, RM, RM, RM, IB, IZ, PF, NO, /* 30 */
	PF, PF, PF, PF, PF, PF, PF, PF, PF, PF, PF, PF, PF, PF, PF, PF, /* 40 */
	NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, /* 50 */
	NO, NO, XX, RM, PF, PF, PF, PF, IZ, RZ, IB, RB, NO, NO, NO, NO, /* 60 */
	JB, JB, JB, JB, JB, JB, JB, JB, JB, JB, JB, JB, JB, JB, JB, JB, /* 70 */
	RB, RZ, NO, RB, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, XX, /* 80 */
	NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, /* 90 */
	XX, XX, XX, XX, NO, NO, NO, NO, IB, IZ, NO, NO, NO, NO, NO, NO, /* a0 */
	IB, IB, IB, IB, IB, IB, IB, IB, IZ, IZ, IZ, IZ, IZ, IZ, IZ, IZ, /* b0 */
	RB, RB, IW, NO, XX, XX, RB, RZ, XX, NO, IW, NO, NO, IB, NO, NO, /* c0 */
	RM, RM, RM, RM, NO, NO, NO, NO, RM, RM, RM, RM, RM, RM, RM, RM, /* d0 */
	JB, JB, JB, JB, IB, IB, IB, IB, JZ, JZ, NO, JB, NO, NO, NO, NO, /* e0 */
	PF, NO, PF, PF, NO, NO, XX, XX, NO, NO, NO, NO, NO, NO, RM, RM, /* f0 */
};

static const unsigned char after_0f[256] = {
	RM, RM, RM, RM, NO, NO, NO, NO, NO, NO, NO, NO, NO, RM, NO, RB, /* 00 */
	RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, /* 10 */
	IB, IB, IB, IB, NO, NO, NO, NO, RM, RM, RM, RM, RM, RM, RM, RM, /* 20 */
	NO, NO, NO, NO, NO, NO, NO, NO, RM, NO, RB, NO, NO, NO, NO, NO, /* 30 */
	RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, /* 40 */
	RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, /* 50 */
	RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, /* 60 */
	RB, RB, RB, RB, RM, RM, RM, NO, RM, RM, RM, RM, RM, RM, RM, RM, /* 70 */
	JZ, JZ, JZ, JZ, JZ, JZ, JZ, JZ, JZ, JZ, JZ, JZ, JZ, JZ, JZ, JZ, /* 80 */
	RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, /* 90 */
	NO, NO, NO, RM, RB, RM, RM, RM, NO, NO, NO, RM, RB, RM, RM, RM, /* a0 */
	RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RB, RM, RM, RM, RM, RM, /* b0 */
	RM, RM, RB, RM, RB, RB, RB, RM, NO, NO, NO, NO, NO, NO, NO, NO, /* c0 */
	RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, /* d0 */
	RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, /* e0 */
	RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, RM, /* f0 */
};

/* VEX, EVEX and XOP name an opcode map by its number. */
static unsigned vector_form(unsigned map, unsigned char opcode)
{
	switch (map) {
	case 1:
		return after_0f[opcode] & BRANCH ? RM : after_0f[opcode];
	case 3:
	case 8:
		return RB;
	case 10:
		return RZ;
	default:
		return RM;
	}
}

/* Moves *cursor from the first byte of an irregular opcode to its last. */
static unsigned irregular_form(const unsigned char **cursor, bool short_address)
{
	const unsigned char *at = *cursor;

	switch (*at) {
	case 0x0f:
		*cursor += at[1] == 0x38 || at[1] == 0x3a ? 2 : 1;
		return after_0f[at[1]];
	case 0xc5:
		*cursor += 2;
		return vector_form(1, at[2]);
	case 0x8f: /* pop, or else XOP */
	case 0xc4:
		if (*at == 0x8f && (at[1] & 0x1f) < 8)
			return RM;
		*cursor += 3;
		return vector_form(at[1] & 0x1f, at[3]);
	case 0x62:
		*cursor += 4;
		return vector_form(at[1] & 7, at[4]);
	case 0xc8: /* enter */
		return IW + IB;
	case 0xf6: /* of these two groups, only test has an immediate */
		return at[1] & 0x30 ? RM : RB;
	case 0xf7:
		return at[1] & 0x30 ? RM : RZ;
	default: /* mov with an absolute address */
		return short_address ? 4 : 8;
	}
}

/* Returns the instruction's length. For a branch it sets the operand's size, else that is 0. */
static inline size_t decode(const unsigned char *start, struct branch *branch, size_t *size)
{
	const unsigned char *at = start;
	bool short_operand = false, short_address = false, wide = false;

	for (; one_byte[*at] == PREFIX && at < start + LONGEST_PREFIXES; at++) {
		short_operand |= *at == 0x66;
		short_address |= *at == 0x67;
		wide = (*at & 0xf8) == 0x48;
	}

	const unsigned char opcode = *at;
	const unsigned form = one_byte[opcode] == IRREGULAR ? irregular_form(&at, short_address)
							    : one_byte[opcode];
	size_t immediate = form & IMMEDIATE;

	at++;
	if (wide && (opcode & 0xf8) == 0xb8)
		immediate = 8;
	else if (short_operand && !wide && immediate == IZ && !(form & BRANCH))
		immediate = IW;
	/* call *SLOT(%rip) and jmp *SLOT(%rip) */
	branch->through_slot = opcode == 0xff && (*at == 0x15 || *at == 0x25);
	branch->is_call = opcode == 0xe8 || (opcode == 0xff && *at == 0x15);
	*size = form & BRANCH ? immediate : branch->through_slot ? 4 : 0;
	return (size_t)(at - start) + (form & MODRM ? x86_modrm_length(at) : 0) + immediate;
}

/*
 * By an instruction's first two bytes after any REX prefix: its length, if they settle that and
 * it is no branch; else 0. Most instructions are such, and looking them up is much faster.
 */
static unsigned char plain_lengths[1 << 16];

static void fill_plain_lengths(void)
{
	for (unsigned pair = 0; pair < sizeof plain_lengths; pair++) {
		/* Of what surrounds the two, only REX.W and a SIB byte with no base matter. */
		const unsigned char bare[WINDOW] = {(uint8_t)pair, (uint8_t)(pair >> 8)};
		const unsigned char surrounded[WINDOW] = {0x48, bare[0], bare[1], 5};
		struct branch branch;
		size_t size;
		const size_t length = decode(bare, &branch, &size);

		if (!size && !(one_byte[bare[0]] & (PREFIX | IRREGULAR)) &&
		    decode(surrounded, &branch, &size) == length + 1)
			plain_lengths[pair] = (unsigned char)length;
	}
}

static inline size_t skip_plain(struct code code, size_t at)
{
	while (at + 3 <= code.length) {
		const unsigned char *bytes = code.bytes + at;
		const size_t bare = plain_lengths[bytes[0] | bytes[1] << 8];
		/* Prefixes are too common to predict. With one, the length above is 0. */
		const size_t rex = (bytes[0] & 0xf0) == 0x40;
		const size_t length = bare | (plain_lengths[bytes[1] | bytes[2] << 8] & -rex);

		if (!length)
			break;
		at += rex + length;
	}
	return at;
}

/* Moves *at past the next branch, if the code has one more. */
static inline bool next_branch(struct code code, size_t *at, struct branch *branch)
{
	unsigned char padded[WINDOW];

	for (size_t length, size; (*at = skip_plain(code, *at)) < code.length;) {
		const unsigned char *start = code.bytes + *at;

		if (code.length - *at < WINDOW) {
			memset(padded, 0, WINDOW);
			start = memcpy(padded, start, code.length - *at);
		}
		*at += length = decode(start, branch, &size);
		if (size && *at <= code.length) {
			const unsigned char *operand = start + length - size;

			branch->site = code.address + *at - length;
			branch->operand = (uint8_t)(length - size);
			branch->target =
				code.address + *at +
				(size == 1 ? sign_extend(*operand, 8)
					   : sign_extend(load_word(operand, 4, false), 32));
			return true;
		}
	}
	return false;
}

static void find_branches(struct code code, struct branches *branches)
{
	const unsigned char nop = 0x90;
	struct branch branch;

	if (!plain_lengths[nop])
		fill_plain_lengths();
	for (size_t at = 0; next_branch(code, &at, &branch);)
		branches_add(branches, branch);
}

/* Stubs differ between linkers, but the first branch of each is its jump. */
static bool stub_slot(struct code code, uint64_t *slot)
{
	const size_t stub_size = 16;
	struct branch branch;
	size_t at = 0;

	if (code.length > stub_size)
		code.length = stub_size;
	if (!next_branch(code, &at, &branch))
		return false;
	*slot = branch.target;
	return branch.through_slot && !branch.is_call;
}

/* All but PLT32 also serve to take an address, so the opcode has to tell. */
static bool relocates_branch(struct code code, const GElf_Rela *relocation)
{
	const uint64_t type = GELF_R_TYPE(relocation->r_info);
	const size_t at = (size_t)relocation->r_offset;

	if (type != R_X86_64_PC32 && type != R_X86_64_GOTPCREL && type != R_X86_64_GOTPCRELX)
		return type == R_X86_64_PLT32;

	const unsigned last = at > 0 ? code.bytes[at - 1] : 0;
	const unsigned before = at > 1 ? code.bytes[at - 2] : 0;

	if (type == R_X86_64_PC32)
		return last == 0xe8 || last == 0xe9 || (before == 0x0f && (last & 0xf0) == 0x80);
	return before == 0xff && (last == 0x15 || last == 0x25);
}

const struct machine machine_x86_64 = {
	.find_branches = find_branches,
	.stub_slot = stub_slot,
	.relocates_branch = relocates_branch,
	.jump_slot = R_X86_64_JUMP_SLOT,
	.global_data = R_X86_64_GLOB_DAT,
	.got_relative = {R_X86_64_GOTPCREL, R_X86_64_GOTPCRELX, R_X86_64_REX_GOTPCRELX},
	.addend_bias = 4,
};
