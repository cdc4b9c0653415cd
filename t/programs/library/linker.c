/*
 * What a linker would ask of libprofiledb before it has linked anything. It reads a 64-bit object
 * for x86-64 or aarch64, and prints the symbols to place first.
 *
 * usage: linker OBJECT PROFILE [no-calls]
 */
#include <elf.h>
#include <profiledb.h>
#include <stdio.h>

enum {
	MOST = 1 << 20
};

static Elf64_Xword image[8 * MOST];
static const Elf64_Ehdr *header = (const void *)image;
static const Elf64_Shdr *sections;
static const Elf64_Sym *symbols;
static uint64_t addresses[SHN_LORESERVE], targets[MOST];
static const Elf64_Sym *added[MOST];

static const void *at(uint64_t offset)
{
	return (const char *)image + offset;
}

static int is_code(const Elf64_Sym *symbol)
{
	return symbol->st_shndx < header->e_shnum &&
	       sections[symbol->st_shndx].sh_flags & SHF_EXECINSTR;
}

static uint64_t address_of(const Elf64_Sym *symbol)
{
	return addresses[symbol->st_shndx] + symbol->st_value;
}

/* On x86-64 the addend counts from the end of the instruction. */
static int is_branch(const Elf64_Rela *relocation, const unsigned char *code, int *bias)
{
	const uint32_t type = ELF64_R_TYPE(relocation->r_info);
	const unsigned char *field = code + relocation->r_offset;

	*bias = header->e_machine == EM_X86_64 ? 4 : 0;
	if (!*bias)
		return type == R_AARCH64_CALL26 || type == R_AARCH64_JUMP26;
	return type == R_X86_64_PLT32 || (type == R_X86_64_PC32 && (field[-1] | 1) == 0xe9);
}

static size_t find_calls(void *data, size_t number, const uint64_t **found)
{
	const Elf64_Sym *caller = added[number];
	const unsigned char *code = at(sections[caller->st_shndx].sh_offset);
	size_t count = 0;
	int bias;

	(void)data;
	for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
		if (table->sh_type != SHT_RELA || table->sh_info != caller->st_shndx)
			continue;
		for (const Elf64_Rela *r = at(table->sh_offset);
		     r != at(table->sh_offset + table->sh_size); r++) {
			const Elf64_Sym *callee = &symbols[ELF64_R_SYM(r->r_info)];

			if (r->r_offset - caller->st_value < caller->st_size && is_code(callee) &&
			    is_branch(r, code, &bias))
				targets[count++] = address_of(callee) + r->r_addend + bias;
		}
	}
	*found = targets;
	return count;
}

/* Gives the sections addresses one after the other, and returns the symbol table. */
static const Elf64_Shdr *lay_out(void)
{
	const Elf64_Shdr *table = NULL;
	uint64_t end = 0;

	sections = at(header->e_shoff);
	for (size_t i = 0; i < header->e_shnum; i++) {
		addresses[i] = end;
		end += sections[i].sh_flags & SHF_EXECINSTR ? sections[i].sh_size : 0;
		if (sections[i].sh_type == SHT_SYMTAB)
			table = &sections[i];
	}
	return table;
}

int main(int argc, char **argv)
{
	const struct profiledb_link_opts opts = {sizeof opts, find_calls, NULL};
	struct profiledb_context *context;
	struct profiledb_reader *reader = NULL;
	struct profiledb_profile *profile = NULL;
	struct profiledb_link *link = NULL;
	const size_t *order;
	size_t count = 0;

	if (!freopen(argv[1], "r", stdin) || !fread(image, 1, sizeof image, stdin))
		return 99;

	const Elf64_Shdr *table = lay_out();
	const char *names = at(sections[table->sh_link].sh_offset);
	int status = profiledb_context_new(NULL, &context);

	symbols = at(table->sh_offset);
	status = status ? status : profiledb_reader_open_path(context, argv[2], &reader);
	status = status ? status : profiledb_reader_next(reader, &profile);
	status = status ? status : profiledb_link_new(context, argc > 3 ? NULL : &opts, &link);
	for (const Elf64_Sym *s = symbols; !status && s != at(table->sh_offset + table->sh_size);
	     s++)
		if (is_code(s))
			status = profiledb_link_add_symbol(link, names + s->st_name, address_of(s),
							   s->st_size,
							   (added[count++] = s)->st_info);
	status = status ? status : profiledb_link_order(link, profile, &order, &count);
	if (status)
		fprintf(stderr, "error: %s\n", profiledb_context_error(context));
	for (size_t i = 0; !status && i < count; i++)
		puts(names + added[order[i]]->st_name);
	profiledb_link_free(link);
	profiledb_profile_free(profile);
	profiledb_reader_free(reader);
	profiledb_context_free(context);
	return status;
}
