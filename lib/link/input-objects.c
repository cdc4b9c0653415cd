#include "link/input-objects.h"

#include <limits.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "binary/calls/branch.h"
#include "binary/calls/relocations.h"

#ifndef SHF_GNU_RETAIN
#define SHF_GNU_RETAIN (1 << 21)
#endif

struct reader {
	struct input_objects *objects;
	bool whole_archive;
	const struct object *file;
	struct input_object object;
	const struct machine *machine; /* or NULL */
};

/* The section that a table of relocations applies to. */
struct relocated {
	struct input_section *section;
	struct code code; /* empty unless it is code, of a known machine */
	bool is_eh_frame;
};

static bool is_retained(const GElf_Shdr *header, const char *name)
{
	static const char *const prefixes[] = {".init",	 ".fini",  ".preinit_array",
					       ".ctors", ".dtors", ".eh_frame"};

	for (size_t i = 0; i < COUNT_OF(prefixes); i++)
		if (after_prefix(name, prefixes[i]))
			return true;
	/* A section whose name could be a C identifier is reached through __start_NAME. */
	return header->sh_flags & SHF_GNU_RETAIN || header->sh_type == SHT_NOTE || *name != '.';
}

static void read_sections(struct reader *reader)
{
	struct input_objects *objects = reader->objects;
	const struct object *file = reader->file;

	GROW(objects->sections, objects->section_capacity,
	     objects->section_count + file->section_count);
	for (size_t i = 0; i < file->section_count; i++) {
		struct input_section *section = &objects->sections[objects->section_count++];
		GElf_Shdr header;

		*section = (struct input_section){0};
		if (!gelf_getshdr(elf_getscn(file->elf, i), &header) ||
		    !(header.sh_flags & SHF_ALLOC))
			continue;
		section->size = header.sh_size < UINT32_MAX ? (uint32_t)header.sh_size : UINT32_MAX;
		section->is_code = header.sh_flags & SHF_EXECINSTR;
		section->in_group = header.sh_flags & SHF_GROUP;
		section->retained = is_retained(&header, object_section_name(file, i));
	}
}

/* References to NAME get its default version, NAME@@VERSION. */
static struct name name_of(const struct object *file, const GElf_Sym *entry)
{
	const char *name = elf_strptr(file->elf, file->symbol_names, entry->st_name);
	const char *end = name ? strchrnul(name, '@') : NULL;

	if (!name)
		return (struct name){0};
	return (struct name){name, *end && end[1] != '@' ? strlen(name) : (size_t)(end - name)};
}

/* Sets the name if the symbol is to have one. */
static struct input_symbol read_symbol(struct reader *reader, size_t index, struct name *name)
{
	struct input_symbol symbol = {.name = NONE, .section = NONE};
	GElf_Sym entry;
	size_t section;

	if (!object_symbol(reader->file, index, &entry, &section))
		return symbol;
	symbol.value = (uint32_t)entry.st_value;
	symbol.size = (uint32_t)entry.st_size;
	symbol.info = entry.st_info;
	symbol.hidden = GELF_ST_VISIBILITY(entry.st_other) == STV_HIDDEN;
	if (section != SHN_UNDEF && section < reader->file->section_count)
		symbol.section = reader->object.first_section + (uint32_t)section;
	if (GELF_ST_BIND(entry.st_info) != STB_LOCAL ||
	    (entry.st_name && symbol.section != NONE &&
	     reader->objects->sections[symbol.section].is_code))
		*name = name_of(reader->file, &entry);
	return symbol;
}

/* Names are looked up in batches, since each lookup is mostly a wait for memory. */
static void read_symbols(struct reader *reader)
{
	struct input_objects *objects = reader->objects;
	struct name names[PREFETCH_BATCH];
	name_id guesses[PREFETCH_BATCH], *ids[PREFETCH_BATCH];

	GROW(objects->symbols, objects->symbol_capacity, reader->object.symbol_end);
	for (size_t next = 0; next < reader->file->symbol_count;) {
		size_t count = 0;

		while (count < PREFETCH_BATCH && next < reader->file->symbol_count) {
			struct input_symbol *symbol = &objects->symbols[objects->symbol_count++];

			names[count].length = 0;
			*symbol = read_symbol(reader, next++, &names[count]);
			if (names[count].length)
				ids[count++] = &symbol->name;
		}
		names_guess(&objects->names, names, count, guesses);
		for (size_t i = 0; i < count; i++) {
			const struct name name = names[i];

			*ids[i] = guesses[i] != NONE && names_is(&objects->names, guesses[i],
								 name.text, name.length)
					  ? guesses[i]
					  : names_intern(&objects->names, name.text, name.length);
		}
	}
}

static void add_reference(struct reader *reader, const struct relocated *from,
			  const GElf_Rela *relocation)
{
	struct input_objects *objects = reader->objects;
	const size_t index = GELF_R_SYM(relocation->r_info);

	if (index >= reader->file->symbol_count)
		return;

	const uint32_t symbol = reader->object.first_symbol + (uint32_t)index;
	const uint32_t section = objects->symbols[symbol].section;
	const bool may_be_code = section == NONE || objects->sections[section].is_code;

	/* Unwinding tables keep personality routines, but not the functions that they describe. */
	if (from->is_eh_frame && section != NONE &&
	    (may_be_code || objects->symbols[symbol].name == NONE))
		return;

	const bool is_call = may_be_code && relocation->r_offset < from->code.length &&
			     (uint64_t)relocation->r_addend + reader->machine->addend_bias == 0 &&
			     reader->machine->relocates_branch(from->code, relocation);

	GROW(objects->references, objects->reference_capacity, objects->reference_count + 1);
	objects->references[objects->reference_count++] =
		(struct input_reference){symbol, is_call ? (uint32_t)relocation->r_offset : NONE};
	from->section->reference_count++;
}

static void read_references(struct reader *reader, Elf_Scn *table, const GElf_Shdr *header)
{
	const struct object *file = reader->file;
	struct input_objects *objects = reader->objects;
	struct relocated from = {
		.section = &objects->sections[reader->object.first_section + header->sh_info]};
	struct relocations relocations;

	/* Debug information has no size here, and is most of the relocations. */
	if (!from.section->size || from.section->reference_count)
		return;

	const Elf_Data *code = from.section->is_code && reader->machine
				       ? elf_rawdata(elf_getscn(file->elf, header->sh_info), NULL)
				       : NULL;

	if (code && code->d_buf)
		from.code = (struct code){.bytes = code->d_buf, .length = code->d_size};
	from.is_eh_frame = from.section->retained &&
			   equal(object_section_name(file, header->sh_info), ".eh_frame");
	from.section->first_reference = (uint32_t)objects->reference_count;
	for (relocations_init(&relocations, table, header); relocations_next(&relocations);)
		add_reference(reader, &from, &relocations.entry);
	objects->incomplete = objects->incomplete || relocations.unreadable;
}

static void read_object(void *context, const struct object *file)
{
	struct reader *reader = context;
	struct input_objects *objects = reader->objects;
	GElf_Ehdr file_header;
	GElf_Shdr header;

	if (objects->incomplete || file->lto || !gelf_getehdr(file->elf, &file_header) ||
	    objects->section_count + file->section_count > INT_MAX ||
	    objects->symbol_count + file->symbol_count > INT_MAX ||
	    objects->reference_count > INT_MAX) {
		objects->incomplete = true;
		return;
	}
	reader->file = file;
	reader->machine = machine_of(&file_header);
	reader->object = (struct input_object){
		.first_section = (uint32_t)objects->section_count,
		.section_end = (uint32_t)(objects->section_count + file->section_count),
		.first_symbol = (uint32_t)objects->symbol_count,
		.symbol_end = (uint32_t)(objects->symbol_count + file->symbol_count),
		.lazy = file->is_member && !reader->whole_archive,
	};
	read_sections(reader);
	read_symbols(reader);
	for (Elf_Scn *table = NULL; (table = elf_nextscn(file->elf, table));)
		if (gelf_getshdr(table, &header) && section_holds_relocations(&header) &&
		    header.sh_info < file->section_count)
			read_references(reader, table, &header);
	GROW(objects->list, objects->capacity, objects->count + 1);
	objects->list[objects->count++] = reader->object;
	objects->has_calls = objects->has_calls || reader->machine;
}

void input_objects_add_file(struct input_objects *objects, const char *path, bool whole_archive)
{
	struct reader reader = {.objects = objects, .whole_archive = whole_archive};

	object_visit_file(path, read_object, &reader);
}

void input_objects_release(struct input_objects *objects)
{
	free(objects->list);
	free(objects->sections);
	free(objects->symbols);
	free(objects->references);
	names_release(&objects->names);
}
