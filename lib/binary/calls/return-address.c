#include "binary/calls/return-address.h"

#include "base/number.h"
#include "binary/calls/branch.h"

enum {
	LONGEST_CALL = 7
};

/* Zydis would replace only the loop below, and every command that links it pays to load it. */
static enum call_kind x86_call(const struct binary *binary, const unsigned char *end,
			       uint64_t address, uint64_t *target)
{
	size_t unused;

	if (end[-5] == 0xe8) {
		*target = address + sign_extend(load_word(end - 4, 4, false), 32);
		if (binary_bytes(binary, *target, &unused))
			return CALL_DIRECT;
	}
	for (size_t length = 2; length <= LONGEST_CALL; length++) {
		const unsigned char *start = end - length;
		const unsigned char operand[] = {start[1], length > 2 ? start[2] : 0};

		if (start[0] == 0xff && (start[1] >> 3 & 7) == 2 &&
		    1 + x86_modrm_length(operand) == length)
			return CALL_INDIRECT;
	}
	return CALL_NONE;
}

static enum call_kind aarch64_call(uint64_t word, uint64_t site, uint64_t *target)
{
	*target = site + sign_extend(word << 2, 28);
	if (word >> 26 == 0x25) /* bl */
		return CALL_DIRECT;
	return (word & 0xfefff000) == 0xd63f0000 ? CALL_INDIRECT : CALL_NONE; /* blr, blraa */
}

static enum call_kind powerpc_call(uint64_t word, uint64_t site, uint64_t *target)
{
	*target = site + sign_extend(word & ~UINT64_C(3), 26);
	if ((word & 0xfc000003) == 0x48000001) /* bl */
		return CALL_DIRECT;
	return (word & 0xfc0003ff) == 0x4c000021 ? CALL_INDIRECT : CALL_NONE; /* bctrl, blrl */
}

/* Nothing here says whether the code is Thumb, so both readings are tried. */
static enum call_kind arm_call(uint64_t word, uint64_t site, uint64_t *target)
{
	const uint64_t first = word & 0xffff, second = word >> 16;

	if (first >> 11 == 0x1e && second >> 14 == 3) { /* Thumb's bl and blx */
		const uint64_t sign = first >> 10 & 1, flip = sign ^ 1;
		const uint64_t distance = sign << 24 | ((second >> 13 & 1) ^ flip) << 23 |
					  ((second >> 11 & 1) ^ flip) << 22 |
					  (first & 0x3ff) << 12 | (second & 0x7ff) << 1;

		*target = site + 4 + sign_extend(distance, 25);
		if (!(second & 0x1000))
			*target &= ~UINT64_C(3);
		return CALL_DIRECT;
	}
	if ((second & 0xff87) == 0x4780 || (word & 0x0ffffff0) == 0x012fff30) /* blx REGISTER */
		return CALL_INDIRECT;

	const bool to_thumb = word >> 25 == 0x7d;

	*target = site + 8 + sign_extend(word << 2, 26) + (to_thumb ? word >> 23 & 2 : 0);
	return site % 4 == 0 && (to_thumb || (word >> 24 & 15) == 11) ? CALL_DIRECT : CALL_NONE;
}

enum call_kind call_before(const struct binary *binary, uint64_t address, uint64_t *target)
{
	const bool big_endian = binary_is_big_endian(binary);
	size_t length;
	const unsigned char *bytes = binary_bytes(binary, address - LONGEST_CALL, &length);

	if (!bytes || length < LONGEST_CALL)
		return CALL_UNKNOWN;

	const unsigned char *end = bytes + LONGEST_CALL;

	switch (binary->header.e_machine) {
	case EM_386:
	case EM_X86_64:
		return x86_call(binary, end, address, target);
	case EM_AARCH64:
		return address % 4
			       ? CALL_NONE
			       : aarch64_call(load_word(end - 4, 4, false), address - 4, target);
	case EM_PPC:
	case EM_PPC64:
		return address % 4 ? CALL_NONE
				   : powerpc_call(load_word(end - 4, 4, big_endian), address - 4,
						  target);
	case EM_ARM:
		if (big_endian)
			return CALL_UNKNOWN;
		return address % 2 ? CALL_NONE
				   : arm_call(load_word(end - 4, 4, false), address - 4, target);
	default:
		return CALL_UNKNOWN;
	}
}

const struct symbol *function_called_at(const struct binary *binary, uint64_t site)
{
	uint64_t target = 0;

	return call_before(binary, site + 1, &target) == CALL_DIRECT
		       ? binary_function_starting_at(binary, target)
		       : NULL;
}
