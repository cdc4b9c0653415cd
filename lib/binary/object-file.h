/* The sections and symbols of a relocatable object. */
#ifndef BINARY_OBJECT_FILE_H
#define BINARY_OBJECT_FILE_H

#include <gelf.h>
#include <stdbool.h>

struct object {
	const char *path; /* of the file, which may be an archive */
	bool lto;	  /* its code is yet to be generated */
	bool has_code, is_member;
	Elf *elf;
	size_t section_names, symbol_names; /* indexes of string tables */
	Elf_Data *symbols, *large_indexes;
	size_t section_count, symbol_count;
};

struct code_symbol {
	const char *name;
	GElf_Sym entry;
	size_t section_index;
	GElf_Shdr section;
};

typedef void object_visitor(void *context, const struct object *object);

bool object_is_bitcode(const char *bytes, size_t size);

/* Borrows the path and the Elf. False if that is no relocatable object. */
bool object_init(struct object *object, const char *path, Elf *elf);
/* Visits an object, or an archive's members. Passes over what it cannot read, without an error. */
void object_visit_file(const char *path, object_visitor *visit, void *context);

/* Empty if there is none. */
const char *object_section_name(const struct object *object, size_t index);
/* The section's index is SHN_UNDEF for a symbol that is undefined, absolute or common. */
bool object_symbol(const struct object *object, size_t index, GElf_Sym *entry, size_t *section);
/* False unless that symbol has a name and is defined in code. */
bool object_code_symbol(const struct object *object, size_t index, struct code_symbol *symbol);

/* What follows .text or .ltext in a section's name: nothing, or a dot and more. Otherwise NULL. */
const char *section_after_text(const char *name);

#endif
