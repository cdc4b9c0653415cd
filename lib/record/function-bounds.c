#include "record/function-bounds.h"

#include <limits.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"
#include "binary/calls/branch.h"
#include "binary/eh-frame.h"
#include "binary/symbol-table.h"

enum {
	/* The code of crtbegin.o, which has no call frame information, is shorter than this. */
	CRTBEGIN_BYTES = 512
};

struct range {
	uint64_t start, end;
};

/* Starts zeroed. */
struct ranges {
	struct range *list;
	size_t count, capacity;
};

static void add_range(struct ranges *ranges, uint64_t start, uint64_t end)
{
	GROW(ranges->list, ranges->capacity, ranges->count + 1);
	ranges->list[ranges->count++] = (struct range){start, end};
}

static bool holds(struct range range, uint64_t address)
{
	return range.start <= address && address < range.end;
}

static void add_function(struct binary *binary, uint64_t address, uint64_t size)
{
	const GElf_Sym symbol = {.st_info = GELF_ST_INFO(STB_LOCAL, STT_FUNC),
				 .st_shndx = 1,
				 .st_value = address,
				 .st_size = size};

	symbols_add(binary, "?", &symbol);
}

/* The sections of code, but for those of PLT stubs, which no link could order. */
static void find_code(struct binary *binary, struct ranges *code)
{
	size_t strings = 0;
	GElf_Shdr header;

	elf_getshdrstrndx(binary->elf, &strings);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));) {
		const char *name = gelf_getshdr(section, &header)
					   ? elf_strptr(binary->elf, strings, header.sh_name)
					   : NULL;

		if (!name || !(header.sh_flags & SHF_EXECINSTR) || after_prefix(name, ".plt") ||
		    equal(name, ".iplt"))
			continue;
		/* Each of these is one function, which the linker joins from pieces. */
		if (equal(name, ".init") || equal(name, ".fini"))
			add_function(binary, header.sh_addr, 0);
		else
			add_range(code, header.sh_addr, header.sh_addr + header.sh_size);
	}
}

static void add_fdes(struct binary *binary, const struct ranges *code, struct ranges *known)
{
	size_t count;
	struct fde *fdes = eh_frame_read(binary, &count);

	for (const struct fde *fde = fdes; count--; fde++) {
		for (size_t i = 0; i < code->count; i++) {
			if (!holds(code->list[i], fde->address) || !fde->size ||
			    fde->size > code->list[i].end - fde->address)
				continue;
			if (fde->signal_frame)
				add_range(known, fde->address, fde->address + fde->size);
			else
				add_function(binary, fde->address, fde->size);
		}
	}
	free(fdes);
}

/* The first pointer of .init_array or .fini_array that leads into the range; or 0. */
static uint64_t find_pointer(const struct binary *binary, const char *array, struct range range)
{
	const size_t word = binary_word_size(binary);
	GElf_Shdr header, unused;
	GElf_Rela relocation;
	const Elf_Data *pointers = elf_rawdata(binary_section(binary, array, &header), NULL);
	Elf_Data *relocations = elf_getdata(binary_section(binary, ".rela.dyn", &unused), NULL);

	if (!pointers || !pointers->d_buf)
		return 0;
	for (size_t at = 0; at + word <= pointers->d_size; at += word) {
		const uint64_t pointer = load_word((const unsigned char *)pointers->d_buf + at,
						   word, binary_is_big_endian(binary));

		if (holds(range, pointer))
			return pointer;
	}
	/* lld leaves the pointers of a position-independent file to the relocations. */
	for (int i = 0; i < INT_MAX && gelf_getrela(relocations, i, &relocation); i++)
		if (relocation.r_offset - header.sh_addr < header.sh_size &&
		    !GELF_R_SYM(relocation.r_info) && holds(range, (uint64_t)relocation.r_addend))
			return (uint64_t)relocation.r_addend;
	return 0;
}

/* crtbegin.o has a destructor and a constructor, and before them the helpers that they call. */
static bool add_crtbegin(struct binary *binary, struct range gap, struct code code)
{
	const struct machine *machine = machine_of(&binary->header);
	const uint64_t destructor = machine && code.length < CRTBEGIN_BYTES
					    ? find_pointer(binary, ".fini_array", gap)
					    : 0;
	const uint64_t constructor = destructor ? find_pointer(binary, ".init_array", gap) : 0;
	struct branches branches = {0};

	if (!constructor)
		return false;
	add_function(binary, destructor, 0);
	add_function(binary, constructor, 0);
	machine->find_branches((struct code){code.bytes + (destructor - gap.start),
					     (size_t)(gap.end - destructor), destructor},
			       &branches);
	for (size_t i = 0; i < branches.count; i++)
		if (!branches.list[i].through_slot &&
		    holds((struct range){gap.start, destructor}, branches.list[i].target))
			add_function(binary, branches.list[i].target, 0);
	free(branches.list);
	return true;
}

/* Whether every byte is one of those in the no-ops and traps that align x86 and AArch64 code. */
static bool is_padding(struct code code)
{
	static const char fillers[] =
		"\x00\x0f\x1f\x2e\x40\x44\x66\x80\x84\x90\xcc\x03\x20\xd4\xd5";

	for (size_t i = 0; i < code.length; i++)
		if (!memchr(fillers, code.bytes[i], sizeof fillers))
			return false;
	return true;
}

/* Returns how many of its bytes remain unexplained. */
static uint64_t examine_gap(struct binary *binary, struct range gap)
{
	struct code code = {.address = gap.start};

	code.bytes = binary_bytes(binary, gap.start, &code.length);
	if (!code.bytes || code.length < gap.end - gap.start)
		return gap.end - gap.start;
	code.length = (size_t)(gap.end - gap.start);
	return is_padding(code) || add_crtbegin(binary, gap, code) ? 0 : code.length;
}

static uint64_t examine_gaps(struct binary *binary, struct range section,
			     const struct ranges *known)
{
	uint64_t at = section.start, unexplained = 0;

	for (size_t i = 0; i < known->count; i++) {
		const struct range next = known->list[i];

		if (!holds(section, next.start))
			continue;
		if (at < next.start)
			unexplained += examine_gap(binary, (struct range){at, next.start});
		at = next.end > at ? next.end : at;
	}
	return unexplained +
	       (at < section.end ? examine_gap(binary, (struct range){at, section.end}) : 0);
}

uint64_t function_bounds_add(struct binary *binary)
{
	struct ranges code = {0}, known = {0};
	uint64_t unexplained = 0;
	size_t kept = 0;

	/* A symbol without a size would be taken to reach over the functions that are not found. */
	for (size_t i = 0; i < binary->symbol_count; i++)
		if (binary->symbols[i].sized && binary->symbols[i].type != STT_NOTYPE)
			binary->symbols[kept++] = binary->symbols[i];
	binary->symbol_count = kept;
	find_code(binary, &code);
	add_fdes(binary, &code, &known);
	for (size_t i = 0; i < binary->symbol_count; i++)
		add_range(&known, binary->symbols[i].address,
			  binary->symbols[i].address + binary->symbols[i].size);
	sort_array(known.list, known.count, sizeof *known.list, compare_uint64);
	for (size_t i = 0; i < code.count; i++)
		unexplained += examine_gaps(binary, code.list[i], &known);
	symbols_finish(binary);
	free(known.list);
	free(code.list);
	return unexplained;
}
