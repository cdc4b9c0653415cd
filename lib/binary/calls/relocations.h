/* The entries of a section of relocations, in any of the three formats. */
#ifndef BINARY_CALLS_RELOCATIONS_H
#define BINARY_CALLS_RELOCATIONS_H

#include "binary/calls/crel.h"

struct relocations {
	GElf_Rela entry; /* by the last relocations_next; the addend of a SHT_REL is 0 */
	bool unreadable;

	GElf_Word type;
	Elf_Data *data;
	int index;
	struct crel crel;
};

bool section_holds_relocations(const GElf_Shdr *header);

void relocations_init(struct relocations *relocations, Elf_Scn *table, const GElf_Shdr *header);
/* False at the end, and when the rest is unreadable. */
bool relocations_next(struct relocations *relocations);

#endif
