#include "link/object-file.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/paths.h"
#include "base/text.h"
#include "binary/archive.h"

struct run_coverage {
	const char *path;
	object_visitor *visitor;
	void *context;
};

const char *section_after_text(const char *name)
{
	const char *rest = after_prefix(name, ".text");

	if (!rest)
		rest = after_prefix(name, ".ltext");
	return rest && (!*rest || *rest == '.') ? rest : NULL;
}

const char *object_section_name(const struct object *object, size_t index)
{
	GElf_Shdr header;
	const char *name = gelf_getshdr(elf_getscn(object->elf, index), &header)
				   ? elf_strptr(object->elf, object->section_names, header.sh_name)
				   : NULL;

	return name ? name : "";
}

bool object_code_symbol(const struct object *object, size_t index, struct code_symbol *symbol)
{
	const GElf_Sym *entry = &symbol->entry;
	Elf32_Word large = 0;

	if (!gelf_getsymshndx(object->symbols, object->large_indexes, (int)index, &symbol->entry,
			      &large) ||
	    !entry->st_name || entry->st_shndx == SHN_UNDEF ||
	    (entry->st_shndx >= SHN_LORESERVE && entry->st_shndx != SHN_XINDEX) ||
	    GELF_ST_TYPE(entry->st_info) == STT_SECTION)
		return false;
	symbol->section_index = entry->st_shndx == SHN_XINDEX ? large : entry->st_shndx;
	return gelf_getshdr(elf_getscn(object->elf, symbol->section_index), &symbol->section) &&
	       (symbol->section.sh_flags & SHF_EXECINSTR) &&
	       (symbol->name = elf_strptr(object->elf, object->symbol_names, entry->st_name));
}

static bool is_bitcode(Elf *elf)
{
	size_t size;
	const char *bytes = elf_kind(elf) == ELF_K_NONE ? elf_rawfile(elf, &size) : NULL;

	return bytes && size >= 4 && memcmp(bytes, "BC\xc0\xde", 4) == 0;
}

static void note_section(struct object *object, Elf_Scn *section, const GElf_Shdr *header)
{
	if (header->sh_type == SHT_SYMTAB && (object->symbols = elf_getdata(section, NULL))) {
		object->symbol_names = header->sh_link;
		object->symbol_count =
			object->symbols->d_size / gelf_fsize(object->elf, ELF_T_SYM, 1, EV_CURRENT);
	} else if (header->sh_type == SHT_SYMTAB_SHNDX) {
		object->large_indexes = elf_getdata(section, NULL);
	} else if (header->sh_flags & SHF_EXECINSTR) {
		object->has_code = object->has_code || header->sh_size;
	} else if (header->sh_type != SHT_RELA && header->sh_type != SHT_GROUP) {
		const char *name = object_section_name(object, elf_ndxscn(section));

		if (after_prefix(name, ".gnu.lto_") || equal(name, ".llvm.lto"))
			object->lto = true;
	}
}

static bool read_sections(struct object *object)
{
	GElf_Ehdr file;
	GElf_Shdr header;

	if (!gelf_getehdr(object->elf, &file) || file.e_type != ET_REL ||
	    elf_getshdrstrndx(object->elf, &object->section_names) != 0 ||
	    elf_getshdrnum(object->elf, &object->section_count) != 0)
		return false;
	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(object->elf, section)) && gelf_getshdr(section, &header);)
		note_section(object, section, &header);
	return true;
}

static void visit_object(const struct run_coverage *visit, Elf *elf)
{
	struct object object = {.path = visit->path, .elf = elf, .lto = is_bitcode(elf)};

	if (object.lto || read_sections(&object))
		visit->visitor(visit->context, &object);
}

static void visit_archive(const struct run_coverage *visit, int descriptor, Elf *archive)
{
	Elf_Cmd command = ELF_C_READ_MMAP;

	for (Elf *member; (member = elf_begin(descriptor, command, archive));) {
		visit_object(visit, member);
		command = elf_next(member);
		elf_end(member);
	}
}

static bool visit_thin_member(void *visit, const char *name, struct buffer *bytes,
			      struct error *error)
{
	Elf *elf = elf_memory(bytes->text, bytes->length);

	(void)name;
	(void)error;
	if (elf)
		visit_object(visit, elf);
	elf_end(elf);
	return true;
}

/* libelf does not know these. */
static void visit_thin_archive(struct run_coverage *visit)
{
	struct error ignored = {0};
	struct input *input = input_open(visit->path, &ignored);

	if (input && archive_follows(input))
		archive_read(input, visit_thin_member, visit, &ignored);
	input_close(input);
	error_release(&ignored);
}

void object_visit_file(const char *path, object_visitor *visitor, void *context)
{
	const int descriptor = is_regular_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	struct run_coverage visit = {path, visitor, context};

	if (descriptor < 0)
		return;
	elf_version(EV_CURRENT);

	Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);

	if (elf_kind(elf) == ELF_K_AR)
		visit_archive(&visit, descriptor, elf);
	else if (elf_kind(elf) == ELF_K_ELF || is_bitcode(elf))
		visit_object(&visit, elf);
	else
		visit_thin_archive(&visit);
	elf_end(elf);
	close(descriptor);
}
