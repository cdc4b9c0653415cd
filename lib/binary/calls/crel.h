/* CREL, the compact relocation format that clang writes from release 19. libelf cannot read it. */
#ifndef BINARY_CALLS_CREL_H
#define BINARY_CALLS_CREL_H

#include <gelf.h>
#include <stdbool.h>

#define SHT_LLVM_CREL 0x40000014

struct crel {
	GElf_Rela relocation; /* by the last crel_next */
	bool unreadable;      /* it is damaged, or keeps its addends in the code */

	const unsigned char *at;
	size_t bytes_left;
	uint64_t entries_left;
	unsigned shift;
};

/* The data is the section's, and may be NULL. */
void crel_init(struct crel *crel, const Elf_Data *data);
/* False at the end, and when the rest is unreadable. */
bool crel_next(struct crel *crel);

#endif
