#include "unwind/arch.h"

#include <sys/utsname.h>

#include "base/alloc.h"
#include "base/text.h"

#define UNUSED PROCESSOR_REGISTERS

/* ax bx cx dx si di bp sp ip, the flags and six segment registers, and r8 to r15. */
static const uint8_t x86_64_numbers[] = {
	0,	3,	2,	1,	4, 5, 6,  7,  16, UNUSED, UNUSED, UNUSED,
	UNUSED, UNUSED, UNUSED, UNUSED, 8, 9, 10, 11, 12, 13,	  14,	  15,
};

/* x0 to x30, sp and pc. */
static const uint8_t aarch64_numbers[] = {
	0,  1,	2,  3,	4,  5,	6,  7,	8,  9,	10, 11, 12, 13, 14, 15, 16,
	17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32,
};

static const struct processor processors[] = {
	{
		.name = "x86_64",
		.sample_mask = 1 << 1 | 1 << 6 | 1 << 7 | 1 << 8 | 1 << 18,
		.dwarf_numbers = x86_64_numbers,
		.register_count = COUNT_OF(x86_64_numbers),
		.pc = 16,
		.sp = 7,
		.bases = {6, 3}, /* the dynamic linker's resolver keeps its frame in rbx */
		.link = PROCESSOR_REGISTERS,
		.address_mask = UINT64_MAX,
	},
	{
		.name = "aarch64",
		.sample_mask = UINT64_C(0xf) << 29 | 1 << 19,
		.dwarf_numbers = aarch64_numbers,
		.register_count = COUNT_OF(aarch64_numbers),
		.pc = 32,
		.sp = 31,
		.bases = {29, 19},
		.link = 30,
		.address_mask = UINT64_MAX >> 16,
	},
};

const struct processor *processor_named(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(processors); i++)
		if (equal(name, processors[i].name))
			return &processors[i];
	return NULL;
}

const struct processor *processor_native(void)
{
	struct utsname system;

	return uname(&system) == 0 ? processor_named(system.machine) : NULL;
}
