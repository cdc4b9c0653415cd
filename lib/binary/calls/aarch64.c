/* A64: every instruction is one little-endian word, whatever the byte order of data. */
#include "base/number.h"
#include "binary/calls/branch.h"

enum {
	WORD = 4
};

static uint32_t word_at(struct code code, size_t at)
{
	return at + WORD <= code.length ? (uint32_t)load_word(code.bytes + at, WORD, false) : 0;
}

/* In words. */
static bool branch_distance(uint32_t word, uint64_t *distance)
{
	if ((word & 0x7c000000) == 0x14000000) /* b, bl */
		*distance = sign_extend(word, 26);
	else if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000)
		*distance = sign_extend(word >> 5, 19); /* b.cond, cbz, cbnz */
	else if ((word & 0x7e000000) == 0x36000000)	/* tbz, tbnz */
		*distance = sign_extend(word >> 5, 14);
	else
		return false;
	return true;
}

static void find_branches(struct code code, struct branches *branches)
{
	for (size_t at = 0; at + WORD <= code.length; at += WORD) {
		const uint32_t word = word_at(code, at);
		uint64_t distance;

		if (branch_distance(word, &distance))
			branches_add(branches,
				     (struct branch){.site = code.address + at,
						     .target = code.address + at + distance * WORD,
						     .is_call = (word & 0xfc000000) == 0x94000000});
	}
}

/* The ABI's stub: perhaps bti c, then adrp x16, PAGE and ldr x17, [x16, OFFSET]. */
static bool stub_slot(struct code code, uint64_t *slot)
{
	const size_t at = word_at(code, 0) == 0xd503245f ? WORD : 0;
	const uint32_t adrp = word_at(code, at), ldr = word_at(code, at + WORD);
	const uint64_t pages = sign_extend((adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3), 21);

	*slot = ((((code.address + at) >> 12) + pages) << 12) + (ldr >> 10 & 0xfff) * 8;
	return (adrp & 0x9f00001f) == 0x90000010 && (ldr & 0xffc003ff) == 0xf9400211;
}

static bool relocates_branch(struct code code, const GElf_Rela *relocation)
{
	(void)code;
	return GELF_R_TYPE(relocation->r_info) == R_AARCH64_CALL26 ||
	       GELF_R_TYPE(relocation->r_info) == R_AARCH64_JUMP26;
}

const struct machine machine_aarch64 = {
	.find_branches = find_branches,
	.stub_slot = stub_slot,
	.relocates_branch = relocates_branch,
	.jump_slot = R_AARCH64_JUMP_SLOT,
	.global_data = R_AARCH64_GLOB_DAT,
};
