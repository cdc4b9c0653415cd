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
	CRTBEGIN_BYTES = 256,
	LONGEST_JUMP = 5,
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

static uint64_t least(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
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

/* The bytes of the range; none if the file lacks any of them. */
static struct code code_in(const struct binary *binary, struct range range)
{
	size_t length;
	const unsigned char *bytes = binary_bytes(binary, range.start, &length);

	return bytes && length >= range.end - range.start
		       ? (struct code){bytes, (size_t)(range.end - range.start), range.start}
		       : (struct code){0};
}

/*
 * GCC's crtbegin.o has two helpers, a destructor that calls one, and last a constructor that ends
 * by jumping to the other. Returns the part of the gap that they take, which may be empty.
 */
static struct range add_crtbegin(struct binary *binary, struct range gap)
{
	const struct machine *machine = machine_of(&binary->header);
	const uint64_t destructor = machine ? find_pointer(binary, ".fini_array", gap) : 0;
	const struct range near = {destructor, least(gap.end, destructor + CRTBEGIN_BYTES)};
	const uint64_t constructor = destructor ? find_pointer(binary, ".init_array", near) : 0;
	struct range taken = {destructor, constructor};
	struct branches branches = {0};

	if (!constructor)
		return (struct range){gap.end, gap.end};
	machine->find_branches(code_in(binary, near), &branches);
	for (size_t i = 0; i < branches.count; i++) {
		const struct branch *branch = &branches.list[i];

		if (branch->through_slot || branch->target < gap.start ||
		    branch->target >= destructor || destructor - branch->target > CRTBEGIN_BYTES)
			continue;
		add_function(binary, branch->target, 0);
		taken.start = least(taken.start, branch->target);
		taken.end = branch->site > constructor ? branch->site : constructor;
	}
	free(branches.list);
	taken.end = least(gap.end, taken.end + LONGEST_JUMP);
	add_function(binary, destructor, 0);
	add_function(binary, constructor, taken.end - constructor);
	return taken;
}

/* Whether every byte is one of those in the no-ops and traps that align x86 and AArch64 code. */
static bool is_padding(const struct binary *binary, struct range range)
{
	static const char fillers[] =
		"\x00\x0f\x1f\x2e\x40\x44\x66\x80\x84\x90\xcc\x03\x20\xd4\xd5";
	const struct code code = code_in(binary, range);

	for (size_t i = 0; i < code.length; i++)
		if (!memchr(fillers, code.bytes[i], sizeof fillers))
			return false;
	return true;
}

static uint64_t code_bytes(const struct binary *binary, struct range range)
{
	return is_padding(binary, range) ? 0 : range.end - range.start;
}

/* Returns how many of its bytes remain unexplained. */
static uint64_t examine_gap(struct binary *binary, struct range gap)
{
	if (is_padding(binary, gap))
		return 0;

	const struct range taken = add_crtbegin(binary, gap);

	return code_bytes(binary, (struct range){gap.start, taken.start}) +
	       code_bytes(binary, (struct range){taken.end, gap.end});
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
