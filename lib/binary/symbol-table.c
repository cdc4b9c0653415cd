#include "binary/symbol-table.h"

#include <limits.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"

bool symbol_is_marker(const char *name)
{
	return (name[0] == '$' && name[1] && strchr("adtx", name[1]) &&
		(!name[2] || name[2] == '.' || after_prefix(name, "$xrv"))) ||
	       after_prefix(name, ".L") || after_prefix(name, ".annobin_");
}

bool symbol_is_plt_stub(const struct symbol *function)
{
	return !function->sized && (strstr(function->name, "$plt") ||
				    equal(function->name, "_PROCEDURE_LINKAGE_TABLE_"));
}

void symbols_add(struct binary *binary, const char *name, const GElf_Sym *symbol)
{
	const unsigned char type = GELF_ST_TYPE(symbol->st_info);

	if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) || !name || !*name ||
	    symbol->st_shndx == SHN_UNDEF || symbol->st_shndx == SHN_ABS || symbol_is_marker(name))
		return;

	const char *version = strchr(name + 1, '@');

	if (version)
		name = names_text(&binary->symbol_names, names_intern(&binary->symbol_names, name,
								      (size_t)(version - name)));
	GROW(binary->symbols, binary->symbol_capacity, binary->symbol_count + 1);
	binary->symbols[binary->symbol_count++] = (struct symbol){
		.address = binary_code_address(binary, symbol->st_value),
		.size = symbol->st_size,
		.name = name,
		.type = type,
		.local = GELF_ST_BIND(symbol->st_info) == STB_LOCAL,
		.versioned = version != NULL,
		.sized = symbol->st_size != 0,
	};
}

/* An ifunc shares its address with the resolver, which is what names the section. */
static int rank(const struct symbol *symbol)
{
	return (symbol->type == STT_NOTYPE) * 4 + (symbol->type == STT_GNU_IFUNC) * 2 +
	       symbol->versioned;
}

static int compare_symbols(const void *first, const void *second)
{
	const struct symbol *a = first, *b = second;

	if (a->address != b->address)
		return COMPARE(a->address, b->address);
	return rank(a) != rank(b) ? rank(a) - rank(b) : strcmp(b->name, a->name);
}

struct range {
	uint64_t start, end;
};

static int compare_ranges(const void *a, const void *b)
{
	return COMPARE(((const struct range *)a)->start, ((const struct range *)b)->start);
}

static struct range *code_sections(const struct binary *binary, size_t *count)
{
	struct range *ranges = NULL;
	size_t capacity = 0;
	GElf_Shdr header;

	*count = 0;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));) {
		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR))
			continue;
		GROW(ranges, capacity, *count + 1);
		ranges[(*count)++] =
			(struct range){header.sh_addr, header.sh_addr + header.sh_size};
	}
	sort_array(ranges, *count, sizeof *ranges, compare_ranges);
	return ranges;
}

static void add_function(struct binary *binary, const struct symbol *symbol, uint64_t section_end)
{
	if (binary->function_count) {
		struct symbol *last = &binary->functions[binary->function_count - 1];
		const uint64_t into = symbol->address - last->address;

		if (!into && symbol->sized && (!last->sized || symbol->size > last->size)) {
			last->size = symbol->size;
			last->sized = true;
		}
		if (!into || (symbol->type == STT_NOTYPE && into < last->size &&
			      (last->sized || (last->type != STT_NOTYPE && symbol->local))))
			return;
		if (!last->sized && into < last->size)
			last->size = into;
	}

	struct symbol *function = &binary->functions[binary->function_count++];

	*function = *symbol;
	if (!function->sized)
		function->size = section_end - symbol->address;
}

static void find_outermost(struct binary *binary)
{
	const struct symbol *functions = binary->functions;
	size_t last = 0;

	binary->outermost = xcalloc(binary->function_count, sizeof *binary->outermost);
	for (size_t i = 0; i < binary->function_count; i++) {
		if (functions[i].address + functions[i].size >=
		    functions[last].address + functions[last].size)
			last = i;
		binary->outermost[i] = (uint32_t)last;
	}
}

static void fill_buckets(struct binary *binary)
{
	const struct symbol *functions = binary->functions;
	const size_t count = binary->function_count;
	const uint64_t span = functions[count - 1].address - functions->address;

	for (binary->bucket_shift = 0; span >> binary->bucket_shift > count;)
		binary->bucket_shift++;
	binary->bucket_count = (size_t)(span >> binary->bucket_shift) + 1;
	binary->buckets = xcalloc(binary->bucket_count + 1, sizeof *binary->buckets);
	for (size_t bucket = 0, next = 0; bucket <= binary->bucket_count; bucket++) {
		while (next < count && (functions[next].address - functions->address) >>
					       binary->bucket_shift < bucket)
			next++;
		binary->buckets[bucket] = (uint32_t)next;
	}
}

void symbols_index(struct binary *binary)
{
	if (!binary->function_count)
		return;
	find_outermost(binary);
	fill_buckets(binary);
}

static void release_functions(struct binary *binary)
{
	free(binary->functions);
	free(binary->outermost);
	free(binary->buckets);
	binary->functions = NULL;
	binary->outermost = binary->buckets = NULL;
	binary->function_count = 0;
}

static void finish_within(struct binary *binary, const struct range *sections, size_t section_count)
{
	size_t section = 0, kept = 0;

	sort_array(binary->symbols, binary->symbol_count, sizeof *binary->symbols, compare_symbols);
	release_functions(binary);
	binary->functions = xcalloc(binary->symbol_count, sizeof *binary->functions);
	for (size_t i = 0; i < binary->symbol_count; i++) {
		const struct symbol symbol = binary->symbols[i];

		while (section < section_count && sections[section].end <= symbol.address)
			section++;
		if (section == section_count || symbol.address < sections[section].start)
			continue;
		binary->symbols[kept++] = symbol;
		add_function(binary, &symbol, sections[section].end);
	}
	binary->symbol_count = kept;
	symbols_index(binary);
}

void symbols_finish(struct binary *binary)
{
	size_t count;
	struct range *sections = code_sections(binary, &count);

	finish_within(binary, sections, count);
	free(sections);
}

void symbols_finish_below(struct binary *binary, uint64_t code_end)
{
	finish_within(binary, &(struct range){0, code_end}, 1);
}

/* Under ppc64's first ABI a function's symbol points to a descriptor, whose first word is code. */
static void follow_descriptor(const struct binary *binary, const GElf_Shdr *descriptors,
			      GElf_Sym *symbol)
{
	size_t length;
	const unsigned char *descriptor =
		symbol->st_value - descriptors->sh_addr < descriptors->sh_size
			? binary_bytes(binary, symbol->st_value, &length)
			: NULL;

	if (descriptor && length >= 8)
		symbol->st_value = load_word(descriptor, 8, binary_is_big_endian(binary));
}

/* gcc -flto leaves labels in .debug_info, whose offsets there can look like addresses of code. */
static bool is_unloaded_label(const struct binary *binary, const GElf_Sym *symbol)
{
	GElf_Shdr header;

	return GELF_ST_TYPE(symbol->st_info) == STT_NOTYPE && symbol->st_shndx < SHN_LORESERVE &&
	       gelf_getshdr(elf_getscn(binary->elf, symbol->st_shndx), &header) &&
	       !(header.sh_flags & SHF_ALLOC);
}

bool symbols_read(struct binary *binary, Elf_Scn *table)
{
	GElf_Shdr header, descriptors;
	GElf_Sym symbol;
	Elf_Data *data = NULL;
	const bool described = binary->header.e_machine == EM_PPC64 &&
			       binary_section(binary, ".opd", &descriptors);

	if (table && (!gelf_getshdr(table, &header) || !(data = elf_getdata(table, NULL))))
		return false;
	for (int i = 0; data && i < INT_MAX && gelf_getsym(data, i, &symbol); i++) {
		if (is_unloaded_label(binary, &symbol))
			continue;
		if (described)
			follow_descriptor(binary, &descriptors, &symbol);
		symbols_add(binary, elf_strptr(binary->elf, header.sh_link, symbol.st_name),
			    &symbol);
	}
	symbols_finish(binary);
	return true;
}

void symbols_release(struct binary *binary)
{
	release_functions(binary);
	free(binary->symbols);
	names_release(&binary->symbol_names);
	binary->symbols = NULL;
	binary->symbol_count = binary->symbol_capacity = 0;
}
