#include "binary/binary.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/binary-search.h"
#include "base/buffer.h"
#include "base/input.h"
#include "base/text.h"
#include "binary/symbol-table.h"

/* From the ELF package metadata specification; older elf.h lacks it. */
#define NOTE_PACKAGING 0xcafe1a7e

static bool fail_elf(const struct binary *binary, const char *part, struct error *error)
{
	return fail(error, "%s: cannot read its %s: %s", binary->path, part, elf_errmsg(-1));
}

static bool fail_not_elf(const char *path, struct error *error)
{
	struct input *input = input_open(path, error);

	if (input && !input_advise(input, INPUT_ELF, error))
		error_set(error, STATUS_BAD_INPUT, "%s: not an ELF program or library", path);
	else if (input)
		error_set(error, error->status, "expected an ELF file, but %s", error->message);
	input_close(input);
	return false;
}

static bool open_elf(struct binary *binary, struct error *error)
{
	const int fd = open(binary->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat status;

	if (fd < 0)
		return fail_errno(error, "%s: cannot open", binary->path);
	if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode)) {
		close(fd);
		return fail(error, "%s: not a regular file", binary->path);
	}
	elf_version(EV_CURRENT);
	binary->elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	/* A recording can name more modules than a process may have descriptors. */
	if (binary->elf && elf_cntl(binary->elf, ELF_C_FDREAD) == 0)
		binary->image =
			(const unsigned char *)elf_rawfile(binary->elf, &binary->image_size);
	close(fd);
	if (!binary->elf && status.st_size)
		return fail_elf(binary, "ELF header", error);
	if (elf_kind(binary->elf) != ELF_K_ELF)
		return fail_not_elf(binary->path, error);
	if (!binary->image || !gelf_getehdr(binary->elf, &binary->header))
		return fail_elf(binary, "ELF header", error);
	return true;
}

static bool in_file(const struct binary *binary, uint64_t offset, uint64_t size)
{
	return offset <= binary->image_size && size <= binary->image_size - offset;
}

static void read_notes(struct binary *binary, Elf_Data *data)
{
	size_t name_at, value_at;
	GElf_Nhdr note;

	for (size_t at = 0; data && (at = gelf_getnote(data, at, &note, &name_at, &value_at));) {
		const char *name = (const char *)data->d_buf + name_at;
		const char *value = (const char *)data->d_buf + value_at;

		if (note.n_namesz != 4 || !note.n_descsz)
			continue;
		if (note.n_type == NT_GNU_BUILD_ID && memcmp(name, "GNU", 4) == 0 &&
		    !binary->build_id) {
			struct buffer hex = {0};

			for (size_t i = 0; i < note.n_descsz; i++)
				buffer_printf(&hex, "%02x", (unsigned char)value[i]);
			binary->build_id = buffer_detach(&hex);
		} else if (note.n_type == NOTE_PACKAGING && memcmp(name, "FDO", 4) == 0 &&
			   !binary->package_note) {
			binary->package_note = xstrndup(value, note.n_descsz);
		}
	}
}

static bool read_segments(struct binary *binary, struct error *error)
{
	size_t count;

	if (elf_getphdrnum(binary->elf, &count) != 0)
		return fail_elf(binary, "program headers", error);
	binary->segments = xcalloc(count, sizeof *binary->segments);
	for (size_t i = 0; i < count; i++) {
		GElf_Phdr header;

		if (!gelf_getphdr(binary->elf, (int)i, &header))
			return fail_elf(binary, "program headers", error);
		if (header.p_type == PT_LOAD)
			binary->segments[binary->segment_count++] =
				(struct segment){header.p_vaddr, header.p_offset, header.p_filesz,
						 header.p_memsz, header.p_flags & PF_X};
		/* Sections have the notes too, and truer offsets in a debug file. */
		if (header.p_type == PT_NOTE && !binary->header.e_shoff &&
		    in_file(binary, header.p_offset, header.p_filesz))
			read_notes(binary, elf_getdata_rawchunk(
						   binary->elf, (int64_t)header.p_offset,
						   (size_t)header.p_filesz,
						   header.p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR));
	}
	return true;
}

/* libelf takes a file that was cut short for one without sections. */
static bool check_whole(const struct binary *binary, struct error *error)
{
	const GElf_Ehdr *header = &binary->header;
	bool whole =
		in_file(binary, header->e_shoff, (uint64_t)header->e_shnum * header->e_shentsize) &&
		in_file(binary, header->e_phoff, (uint64_t)header->e_phnum * header->e_phentsize);

	for (size_t i = 0; i < binary->segment_count && !header->e_shoff; i++)
		whole &= in_file(binary, binary->segments[i].offset, binary->segments[i].file_size);
	return whole || fail(error, "%s: byte %zu: the ELF file is cut short", binary->path,
			     binary->image_size);
}

static bool read_sections(struct binary *binary, bool with_functions, struct error *error)
{
	Elf_Scn *table = NULL;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));) {
		if (!gelf_getshdr(section, &header))
			return fail_elf(binary, "section headers", error);
		if (header.sh_type == SHT_NOTE)
			read_notes(binary, elf_getdata(section, NULL));
		if (header.sh_type == SHT_SYMTAB)
			binary->symbol_source = SYMBOLS_OWN;
		if (header.sh_type == SHT_SYMTAB || (header.sh_type == SHT_DYNSYM && !table))
			table = section;
	}
	return (with_functions ? symbols_read(binary, table)
			       : !table || elf_getdata(table, NULL)) ||
	       fail_elf(binary, "symbols", error);
}

static bool read_contents(struct binary *binary, bool with_functions, struct error *error)
{
	return check_whole(binary, error) && read_segments(binary, error) &&
	       check_whole(binary, error) && read_sections(binary, with_functions, error);
}

bool binary_open(struct binary *binary, const char *path, struct error *error)
{
	*binary = (struct binary){.path = xstrdup(path)};
	if (open_elf(binary, error) && read_contents(binary, true, error))
		return true;
	binary_release(binary);
	return false;
}

bool binary_from_memory(struct binary *binary, const char *name, void *image, size_t size,
			struct error *error)
{
	*binary = (struct binary){.path = xstrdup(name), .image = image, .image_size = size};
	elf_version(EV_CURRENT);
	binary->elf = elf_memory(image, size);
	if ((gelf_getehdr(binary->elf, &binary->header) || fail_elf(binary, "ELF header", error)) &&
	    read_contents(binary, binary->header.e_type != ET_REL, error))
		return true;
	binary_release(binary);
	return false;
}

void binary_release(struct binary *binary)
{
	symbols_release(binary);
	elf_end(binary->elf);
	free(binary->segments);
	free(binary->debug_path);
	free(binary->package_note);
	free(binary->build_id);
	free(binary->path);
	*binary = (struct binary){0};
}

const struct symbol *binary_function_from(const struct binary *binary, uint64_t address)
{
	if (!binary->function_count || address < binary->functions->address)
		return binary->functions;

	const uint64_t distant = (address - binary->functions->address) >> binary->bucket_shift;
	const size_t bucket =
		distant < binary->bucket_count ? (size_t)distant : binary->bucket_count - 1;
	const struct symbol *first = binary->functions + binary->buckets[bucket];
	const size_t count = binary->buckets[bucket + 1] - binary->buckets[bucket];
	const struct symbol *next = first + SEARCH_UP_TO(first, count, address, address);

	return address - next[-1].address < next[-1].size ? next - 1 : next;
}

const struct symbol *binary_function_at(const struct binary *binary, uint64_t address)
{
	if (!binary->function_count)
		return NULL;

	const struct symbol *function = binary_function_from(binary, address);
	const size_t position = (size_t)(function - binary->functions);

	if (position < binary->function_count && function->address <= address)
		return function;
	function = position ? &binary->functions[binary->outermost[position - 1]] : NULL;
	return function && address - function->address < function->size ? function : NULL;
}

const struct symbol *binary_function_starting_at(const struct binary *binary, uint64_t address)
{
	if (!binary->function_count)
		return NULL;

	const uint64_t bucket = (address - binary->functions->address) >> binary->bucket_shift;

	if (bucket >= binary->bucket_count)
		return NULL;
	for (size_t low = binary->buckets[bucket], high = binary->buckets[bucket + 1];
	     low < high;) {
		const size_t middle = low + (high - low) / 2;

		if (binary->functions[middle].address == address)
			return &binary->functions[middle];
		if (binary->functions[middle].address < address)
			low = middle + 1;
		else
			high = middle;
	}
	return NULL;
}

bool binary_has_code_at(const struct binary *binary, uint64_t address)
{
	for (size_t i = 0; i < binary->segment_count; i++) {
		const struct segment *segment = &binary->segments[i];

		if (segment->executable && address - segment->address < segment->memory_size)
			return true;
	}
	return false;
}

bool binary_address_of_offset(const struct binary *binary, uint64_t offset, uint64_t *address)
{
	for (size_t i = 0; i < binary->segment_count; i++) {
		const struct segment *segment = &binary->segments[i];

		if (segment->executable && offset - segment->offset < segment->file_size) {
			*address = offset - segment->offset + segment->address;
			return true;
		}
	}
	return false;
}

const unsigned char *binary_bytes(const struct binary *binary, uint64_t address, size_t *length)
{
	for (size_t i = 0; i < binary->segment_count; i++) {
		const struct segment *segment = &binary->segments[i];
		const uint64_t into = address - segment->address;

		if (into < segment->file_size &&
		    in_file(binary, segment->offset, segment->file_size)) {
			*length = (size_t)(segment->file_size - into);
			return binary->image + segment->offset + into;
		}
	}
	return NULL;
}

Elf_Scn *binary_section(const struct binary *binary, const char *name, GElf_Shdr *header)
{
	size_t strings;

	if (elf_getshdrstrndx(binary->elf, &strings) != 0)
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));) {
		const char *found = gelf_getshdr(section, header)
					    ? elf_strptr(binary->elf, strings, header->sh_name)
					    : NULL;

		if (found && equal(found, name))
			return section;
	}
	return NULL;
}
