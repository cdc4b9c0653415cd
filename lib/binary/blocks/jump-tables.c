#include "binary/blocks/jump-tables.h"

#include "base/number.h"
#include "binary/blocks/blocks.h"

enum table_format {
	TABLE_RELATIVE = 4, /* distances from the table's start */
	TABLE_ABSOLUTE = 8,
};

static void read_pointers(struct code_pointers *pointers, const struct binary *binary)
{
	GElf_Shdr header;
	Elf_Data *data = elf_getdata(binary_section(binary, ".rela.dyn", &header), NULL);
	GElf_Rela entry;

	pointers->read = true;
	for (int i = 0; data && gelf_getrela(data, i, &entry); i++)
		if (GELF_R_TYPE(entry.r_info) == R_X86_64_RELATIVE &&
		    binary_function_at(binary, (uint64_t)entry.r_addend))
			*map_at(&pointers->by_address, entry.r_offset, 0) =
				(uint64_t)entry.r_addend;
}

/* 0 if the file has no such entry. */
static uint64_t read_entry(struct block_finder *finder, uint64_t table, uint64_t address,
			   enum table_format format)
{
	size_t length;
	const unsigned char *bytes = binary_bytes(finder->binary, address, &length);

	if (!bytes || length < format)
		return 0;

	const uint64_t word = load_word(bytes, format, false);

	if (format == TABLE_RELATIVE)
		return table + sign_extend(word, 32);
	if (word || finder->binary->header.e_type == ET_EXEC)
		return word;
	if (!finder->pointers.read)
		read_pointers(&finder->pointers, finder->binary);

	const uint64_t *pointer = map_find(&finder->pointers.by_address, address, 0);

	return pointer ? *pointer : 0;
}

/* False if the table must have ended. It may lead to one other function: a nameless cold part. */
static bool follow_entry(struct traversal *traversal, uint64_t target, const struct symbol **other)
{
	const struct symbol *function = binary_function_at(traversal->finder->binary, target);

	if (traversal_part_at(traversal, target))
		return traversal_follow_root(traversal, target);
	/* clang sends the cases that cannot occur to the function's end. */
	if (traversal_part_at(traversal, target - 1) || (function && function == *other))
		return true;
	if (!function || *other)
		return false;
	*other = function;
	return traversal_follow_root(traversal, target);
}

static void follow_table(struct traversal *traversal, uint64_t table, enum table_format format)
{
	const struct symbol *other = NULL;

	for (uint64_t at = table;
	     !traversal->failed && (at == table || !map_find(&traversal->references, at, 0)) &&
	     follow_entry(traversal, read_entry(traversal->finder, table, at, format), &other);)
		at += format;
}

/* The code that one entry leads to may show that another is sound. */
void jump_tables_follow(struct traversal *traversal)
{
	size_t edges;

	do {
		edges = traversal->edge_count;
		for (size_t i = 0; i < traversal->references.count; i++) {
			const uint64_t table = traversal->references.entries[i].a;

			if (table % TABLE_RELATIVE == 0)
				follow_table(traversal, table, TABLE_RELATIVE);
			if (table % TABLE_ABSOLUTE == 0)
				follow_table(traversal, table, TABLE_ABSOLUTE);
		}
	} while (traversal->edge_count > edges && !traversal_is_complete(traversal));
}
