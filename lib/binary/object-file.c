#include "binary/object-file.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/paths.h"
#include "base/text.h"
#include "binary/archive.h"

struct file_visit {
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

bool object_symbol(const struct object *object, size_t index, GElf_Sym *entry, size_t *section)
{
	Elf32_Word large = 0;

	if (!gelf_getsymshndx(object->symbols, object->large_indexes, (int)index, entry, &large))
		return false;
	if (entry->st_shndx < SHN_LORESERVE)
		*section = entry->st_shndx;
	else
		*section = entry->st_shndx == SHN_XINDEX ? large : SHN_UNDEF;
	return true;
}

bool object_code_symbol(const struct object *object, size_t index, struct code_symbol *symbol)
{
	const GElf_Sym *entry = &symbol->entry;

	return object_symbol(object, index, &symbol->entry, &symbol->section_index) &&
	       symbol->section_index != SHN_UNDEF && entry->st_name &&
	       GELF_ST_TYPE(entry->st_info) != STT_SECTION &&
	       gelf_getshdr(elf_getscn(object->elf, symbol->section_index), &symbol->section) &&
	       (symbol->section.sh_flags & SHF_EXECINSTR) &&
	       (symbol->name = elf_strptr(object->elf, object->symbol_names, entry->st_name));
}

bool object_is_bitcode(const char *bytes, size_t size)
{
	return size >= 4 && memcmp(bytes, "BC\xc0\xde", 4) == 0;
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

bool object_init(struct object *object, const char *path, Elf *elf)
{
	GElf_Ehdr file;
	GElf_Shdr header;

	*object = (struct object){.path = path, .elf = elf};
	if (!gelf_getehdr(elf, &file) || file.e_type != ET_REL ||
	    elf_getshdrnum(elf, &object->section_count) != 0)
		return false;
	/* Without this table the sections have no names, which is no reason to refuse the code. */
	elf_getshdrstrndx(elf, &object->section_names);
	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);)
		note_section(object, section, &header);
	return true;
}

static bool visit_image(void *context, const char *name, char *bytes, size_t size,
			struct error *error)
{
	const struct file_visit *visit = context;
	struct object object = {.path = visit->path, .lto = object_is_bitcode(bytes, size)};
	Elf *elf = elf_memory(bytes, size);

	(void)name, (void)error;
	if (object.lto || object_init(&object, visit->path, elf)) {
		object.is_member = true;
		visit->visitor(visit->context, &object);
	}
	elf_end(elf);
	return true;
}

void object_visit_file(const char *path, object_visitor *visitor, void *context)
{
	const int descriptor = is_regular_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	struct file_visit visit = {path, visitor, context};
	struct error ignored = {0};
	size_t size = 0;

	if (descriptor < 0)
		return;
	elf_version(EV_CURRENT);

	Elf *file = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
	char *image = elf_rawfile(file, &size);
	struct object object = {.path = path, .lto = object_is_bitcode(image, size)};

	if (archive_has_magic(image, size))
		archive_read_mapped(path, image, size, visit_image, &visit, &ignored);
	else if (object.lto || object_init(&object, path, file))
		visitor(context, &object);
	error_release(&ignored);
	elf_end(file);
	close(descriptor);
}
