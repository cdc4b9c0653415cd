#include "binary/calls/relocations.h"

#include <limits.h>
#include <stddef.h>

bool section_holds_relocations(const GElf_Shdr *header)
{
	return header->sh_type == SHT_RELA || header->sh_type == SHT_REL ||
	       header->sh_type == SHT_LLVM_CREL;
}

void relocations_init(struct relocations *relocations, Elf_Scn *table, const GElf_Shdr *header)
{
	Elf_Data *data = elf_getdata(table, NULL);

	*relocations =
		(struct relocations){.unreadable = !data, .type = header->sh_type, .data = data};
	if (header->sh_type == SHT_LLVM_CREL)
		crel_init(&relocations->crel, data);
}

bool relocations_next(struct relocations *relocations)
{
	GElf_Rel plain;

	if (relocations->type == SHT_LLVM_CREL) {
		const bool found = crel_next(&relocations->crel);

		relocations->entry = relocations->crel.relocation;
		relocations->unreadable = relocations->crel.unreadable;
		return found;
	}
	if (relocations->index == INT_MAX)
		return false;
	if (relocations->type == SHT_RELA)
		return gelf_getrela(relocations->data, relocations->index++, &relocations->entry);
	if (!gelf_getrel(relocations->data, relocations->index++, &plain))
		return false;
	relocations->entry = (GElf_Rela){plain.r_offset, plain.r_info, 0};
	return true;
}
