/* The format and the flags that each compiler needs. */
#ifndef COMPILE_FLAGS_H
#define COMPILE_FLAGS_H

#include <stdint.h>

#include "base/string-list.h"

#define KNOWN_COMPILERS "clang 14 to 22 or GCC 12 to 16"

enum family {
	FAMILY_CLANG,
	FAMILY_GCC,
};

/* How a range of versions reads a profile. */
struct dialect {
	enum family family;
	unsigned first, last;	 /* major versions */
	const char *option;	 /* the profile's path follows it */
	uint32_t gcov_version;	 /* of GCC's binary format; 0 for LLVM's text */
	uint32_t discriminators; /* each line's count is written under this many */
	uint64_t least_samples;
};

struct compiler {
	const struct dialect *dialect; /* NULL if it is none that we know */
	unsigned version;
	bool x86_elf;
};

/* What a run of the compiler is like. They are bits, to make sets of. */
enum circumstance {
	WHEN_COMPILING = 1 << 0,
	WHEN_LINKING = 1 << 1, /* with LTO */
	WHEN_LTO = 1 << 2,
	WHEN_X86_ELF = 1 << 3,
	WHEN_ZEROS_PROVED = 1 << 4, /* a line of count 0 does not run */
	WHEN_STALE = 1 << 5,	    /* the profile is of an earlier release */
	WHEN_BELOW_O3 = 1 << 6,
};

/* NULL for a version that is not known to work. */
const struct dialect *dialect_find(enum family family, unsigned version);
/* Adds the flags that make it use the profile at this path. */
void compiler_add_flags(const struct compiler *compiler, unsigned circumstances, const char *path,
			struct string_list *flags);

#endif
