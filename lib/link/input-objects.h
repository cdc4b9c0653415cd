/*
 * The sections, symbols and references of all the objects that a link is offered, archives' members
 * among them. Each array runs through one object after another, and indexes are into the whole.
 * A large link has millions of entries, so sizes and offsets, which matter only in code, are
 * narrow.
 */
#ifndef LINK_INPUT_OBJECTS_H
#define LINK_INPUT_OBJECTS_H

#include "base/names.h"
#include "binary/object-file.h"

struct input_reference {
	uint32_t symbol;
	uint32_t call_site; /* within the section; NONE unless this is a branch to the symbol */
};

struct input_section {
	uint32_t size; /* 0 unless it is loaded */
	uint32_t first_reference, reference_count;
	bool is_code;
	bool in_group; /* so the linker may drop it for another object's copy */
	bool retained; /* --gc-sections keeps it though nothing refers to it */
};

struct input_symbol {
	uint32_t value, size;
	name_id name;	  /* NONE for a local one that does not name code */
	uint32_t section; /* NONE if the object does not define it in one */
	unsigned char info;
	bool hidden;
};

struct input_object {
	uint32_t first_section, section_end, first_symbol, symbol_end;
	bool lazy; /* a member that the linker takes only if it defines a needed symbol */
};

/* Starts zeroed. */
struct input_objects {
	struct input_object *list;
	struct input_section *sections;
	struct input_symbol *symbols;
	struct input_reference *references;
	size_t count, section_count, symbol_count, reference_count;
	size_t capacity, section_capacity, symbol_capacity, reference_capacity;
	struct names names;
	bool has_calls;	 /* the machine is one whose branches can be told from other references */
	bool incomplete; /* some code is yet to be generated, or could not be read */
};

/* A file that is neither an object nor an archive adds nothing. */
void input_objects_add_file(struct input_objects *objects, const char *path, bool whole_archive);
void input_objects_release(struct input_objects *objects);

#endif
