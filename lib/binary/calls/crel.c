/*
 * All numbers are LEB128. The header is the count, above a flag for addends and a shift for all
 * offsets. An entry is the step in its offset, above a flag for each other field that changes,
 * and then the signed steps in those.
 */
#include "binary/calls/crel.h"

enum {
	FLAG_BITS = 3,
	HEADER_SHIFT = 3,
	HEADER_HAS_ADDENDS = 4,

	STEPS_SYMBOL = 1,
	STEPS_TYPE = 2,
	STEPS_ADDEND = 4,

	LEB_BITS = 7,
	LEB_MORE = 0x80,
	LEB_SIGN = 0x40,
};

static unsigned take_byte(struct crel *crel)
{
	if (!crel->bytes_left) {
		crel->unreadable = true;
		return 0;
	}
	crel->bytes_left--;
	return *crel->at++;
}

static uint64_t take_number(struct crel *crel, bool is_signed)
{
	uint64_t value = 0;

	for (unsigned bits = 0; bits < 64;) {
		const unsigned byte = take_byte(crel);

		value |= (uint64_t)(byte % LEB_MORE) << bits;
		bits += LEB_BITS;
		if (byte & LEB_MORE)
			continue;
		return is_signed && byte & LEB_SIGN && bits < 64 ? value | UINT64_MAX << bits
								 : value;
	}
	crel->unreadable = true;
	return 0;
}

void crel_init(struct crel *crel, const Elf_Data *data)
{
	*crel = (struct crel){0};
	if (data && data->d_buf) {
		crel->at = data->d_buf;
		crel->bytes_left = data->d_size;
	}

	const uint64_t header = take_number(crel, false);

	crel->entries_left = header >> FLAG_BITS;
	crel->shift = header & HEADER_SHIFT;
	crel->unreadable |= crel->entries_left && !(header & HEADER_HAS_ADDENDS);
}

bool crel_next(struct crel *crel)
{
	if (crel->unreadable || !crel->entries_left)
		return false;
	crel->entries_left--;

	/* With its flags the step may have more than 64 bits, so the first byte is taken apart. */
	const unsigned first = take_byte(crel);
	const uint64_t rest = first & LEB_MORE ? take_number(crel, false) : 0;
	const uint64_t step = rest << (LEB_BITS - FLAG_BITS) | first % LEB_MORE >> FLAG_BITS;
	const uint64_t symbol = first & STEPS_SYMBOL ? take_number(crel, true) : 0;
	const uint64_t type = first & STEPS_TYPE ? take_number(crel, true) : 0;
	const uint64_t addend = first & STEPS_ADDEND ? take_number(crel, true) : 0;
	GElf_Rela *entry = &crel->relocation;

	entry->r_offset += step << crel->shift;
	entry->r_info = GELF_R_INFO((uint32_t)(GELF_R_SYM(entry->r_info) + symbol),
				    (uint32_t)(GELF_R_TYPE(entry->r_info) + type));
	entry->r_addend = (int64_t)((uint64_t)entry->r_addend + addend);
	return !crel->unreadable;
}
