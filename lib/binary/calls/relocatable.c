#include "binary/calls/relocatable.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "binary/calls/relocations.h"
#include "binary/symbol-table.h"

/* An address is a section's number and an offset into it. */
enum {
	OFFSET_BITS = 32
};

static uint64_t address_in(uint64_t section, uint64_t offset)
{
	return section << OFFSET_BITS | (uint32_t)offset;
}

static bool is_code(Elf_Scn *section)
{
	GElf_Shdr header;

	return gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR;
}

static void add_relocation(struct relocatable *object, size_t section, const GElf_Rela *relocation)
{
	const size_t place = object->relocations.count;
	const uint64_t address = address_in(section, relocation->r_offset);

	if (map_find(&object->relocations, address, 0))
		return;
	GROW(object->entries, object->entry_capacity, place + 1);
	object->entries[place] = *relocation;
	*map_at(&object->relocations, address, 0) = place;
}

static bool read_relocations(struct relocatable *object, Elf_Scn *table, const GElf_Shdr *header)
{
	struct relocations relocations;

	for (relocations_init(&relocations, table, header); relocations_next(&relocations);)
		add_relocation(object, header->sh_info, &relocations.entry);
	return !relocations.unreadable && header->sh_type != SHT_REL;
}

static bool read_sections(struct relocatable *object, struct error *error)
{
	Elf *elf = object->binary->elf;
	/* Sections that overlap must not multiply the work. */
	uint64_t unread = object->binary->image_size;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header))
			continue;
		header.sh_addr = address_in(elf_ndxscn(section), 0);
		if (header.sh_type == SHT_NOBITS || header.sh_size > unread ||
		    header.sh_size > UINT32_MAX)
			header.sh_size = 0;
		unread -= header.sh_size;
		gelf_update_shdr(section, &header);
		if (section_holds_relocations(&header) &&
		    is_code(elf_getscn(elf, header.sh_info)) &&
		    !read_relocations(object, section, &header))
			return fail(
				error,
				"%s: section %zu: the relocations are damaged, or have no addends",
				object->binary->path, elf_ndxscn(section));
	}
	return true;
}

/* Turns the symbol's value into an address. */
static bool read_symbol(const struct relocatable *object, size_t index, GElf_Sym *symbol)
{
	size_t section;

	if (!object_symbol(&object->file, index, symbol, &section))
		return false;
	symbol->st_value = address_in(section, symbol->st_value);
	return true;
}

static const char *name_of(const struct relocatable *object, const GElf_Sym *symbol)
{
	return elf_strptr(object->binary->elf, object->file.symbol_names, symbol->st_name);
}

bool relocatable_init(struct relocatable *object, struct binary *binary, struct error *error)
{
	GElf_Sym symbol;

	*object = (struct relocatable){.binary = binary, .machine = machine_of(&binary->header)};
	if (!read_sections(object, error)) {
		relocatable_release(object);
		return false;
	}
	object_init(&object->file, binary->path, binary->elf);
	for (size_t i = 0; read_symbol(object, i, &symbol); i++)
		symbols_add(binary, name_of(object, &symbol), &symbol);
	symbols_finish(binary);
	return true;
}

static struct code code_of(const struct relocatable *object, const struct symbol *function)
{
	Elf_Scn *section = elf_getscn(object->binary->elf, function->address >> OFFSET_BITS);
	const Elf_Data *data = elf_rawdata(section, NULL);
	const uint32_t offset = (uint32_t)function->address;
	struct code code = {.address = function->address};

	if (data && data->d_buf && offset < data->d_size) {
		code.bytes = (const unsigned char *)data->d_buf + offset;
		code.length = data->d_size - offset;
	}
	code_trim(&code, object->binary, function);
	return code;
}

static struct relocatable_call call_to(const struct relocatable *object, uint64_t address)
{
	const struct symbol *callee = binary_function_starting_at(object->binary, address);

	return (struct relocatable_call){callee, callee ? callee->name : NULL};
}

/* A branch through any other slot reads a function pointer, whose target is unknown. */
static bool is_got_relative(const struct machine *machine, const GElf_Rela *relocation)
{
	for (size_t i = 0; i < COUNT_OF(machine->got_relative); i++)
		if (GELF_R_TYPE(relocation->r_info) == machine->got_relative[i])
			return true;
	return false;
}

/* The call has no name if the branch leads to no function. */
static struct relocatable_call follow(const struct relocatable *object, const struct branch *branch)
{
	const uint64_t *place = map_find(&object->relocations, branch->site + branch->operand, 0);
	const struct relocatable_call none = {0};
	GElf_Sym symbol;

	if (!place)
		return branch->through_slot ? none : call_to(object, branch->target);

	const GElf_Rela *relocation = &object->entries[*place];
	const uint64_t beyond = (uint64_t)relocation->r_addend + object->machine->addend_bias;

	if ((branch->through_slot && !is_got_relative(object->machine, relocation)) ||
	    !read_symbol(object, GELF_R_SYM(relocation->r_info), &symbol) ||
	    GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC)
		return none;
	if (symbol.st_shndx != SHN_UNDEF)
		return call_to(object, symbol.st_value + beyond);
	return beyond ? none : (struct relocatable_call){NULL, name_of(object, &symbol)};
}

size_t relocatable_find_calls(struct relocatable *object, const struct symbol *function)
{
	object->count = object->branches.count = 0;
	object->machine->find_branches(code_of(object, function), &object->branches);
	for (size_t i = 0; i < object->branches.count; i++) {
		const struct branch *branch = &object->branches.list[i];
		const struct relocatable_call call = follow(object, branch);

		if (call.name && *call.name && (branch->is_call || call.callee != function) &&
		    branch_is_a_call(branch, function->name, call.name)) {
			GROW(object->found, object->capacity, object->count + 1);
			object->found[object->count++] = call;
		}
	}
	return object->count;
}

void relocatable_release(struct relocatable *object)
{
	free(object->found);
	free(object->branches.list);
	free(object->entries);
	map_release(&object->relocations);
	*object = (struct relocatable){0};
}
