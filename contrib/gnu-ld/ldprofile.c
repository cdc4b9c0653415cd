/*
 * --profile and --profiledb for GNU ld; see profiledb_link(3). This file is compiled as a part of
 * ld, and ld.patch has the lines that call it.
 *
 * Once the script has assigned input sections to .text, those of the profile's functions move to
 * its start. Nothing has an address yet, so the rest of the link takes its usual course.
 */
#include "sysdep.h"

#include "bfd.h"
#include "bfdlink.h"
#include "ctf-api.h"
#include "elf-bfd.h"
#include "elf/x86-64.h"
#include "libiberty.h"

/* ld's headers depend on one another in this order. */
/* clang-format off */
#include "ld.h"
#include "ldmain.h"
#include "ldexp.h"
#include "ldlang.h"
#include "ldfile.h"
/* clang-format on */

#include <profiledb.h>

const char *ldprofile_name, *ldprofile_database;

struct object {
	bfd *file;
	Elf_Internal_Sym *symbols;
	size_t symbol_count;
	bool is_bound; /* has a global label and no code, and so bounds the code of others */
};

struct call {
	bfd_vma site; /* within the caller's section */
	uint64_t target;
};

struct code_section {
	uint64_t address; /* provisional; 0 unless the section is code that the output keeps */
	bool has_own_name, pinned, placed;
	lang_statement_union_type *statement; /* NULL outside the part of .text that is ordered */
	struct call *calls;		      /* by site; NULL until they are asked for */
	size_t call_count;
};

struct added_symbol {
	const struct object *object;
	const Elf_Internal_Sym *entry;
};

struct inputs {
	struct object *objects;
	size_t object_count;
	struct code_section *sections; /* by BFD's id */
	size_t section_count;
	struct added_symbol *added; /* by libprofiledb's number */
	uint64_t *targets;	    /* the last answer of find_calls */
};

static struct profiledb_context *context;
static struct profiledb_choice *choice;
static struct profiledb_choice_info chosen = {.sz = sizeof chosen};
static struct profiledb_profile *profile;

/* Under --fatal-warnings einfo would fail the link, which no profile may do. */
static void warn(void *data ATTRIBUTE_UNUSED, const char *message)
{
	fprintf(stderr, "%s: %s: %s\n", program_name, output_filename, message);
}

static void warn_unordered(const char *reason)
{
	fprintf(stderr, "%s: warning: %s: %s; linking without an order\n", program_name,
		output_filename, reason);
}

static void release_profile(void)
{
	profiledb_profile_free(profile);
	profiledb_choice_free(choice);
	profiledb_context_free(context);
	profile = NULL;
}

/* Choosing the profile. */

static bool has_own_layout(void)
{
	for (const struct script_name_list *script = processed_scripts; script;
	     script = script->next)
		if (script->open_how == script_T)
			return true;
	return command_line.section_ordering_file != NULL;
}

/* Under LTO gcc generates code during the link, with the options that this variable holds. */
static void ask_for_function_sections(void)
{
	const char *options = getenv("COLLECT_GCC_OPTIONS");

	if (options)
		putenv(concat("COLLECT_GCC_OPTIONS=", options, " '-ffunction-sections'", NULL));
}

static bool read_profile(void)
{
	const struct profiledb_context_opts context_opts = {sizeof context_opts, warn, NULL};
	const struct profiledb_choice_opts opts = {sizeof opts, ldprofile_database, output_filename,
						   0};
	int status = profiledb_context_new(&context_opts, &context);

	if (!status)
		status = profiledb_choice_look_up(context, ldprofile_name, &opts, &choice);
	if (!status)
		status = profiledb_choice_describe(choice, &chosen);
	if (!status)
		status = profiledb_choice_read(choice, &profile);
	if (status && status != PROFILEDB_NOT_FOUND)
		warn_unordered(profiledb_context_error(context));
	return !status;
}

/* Runs before any input is read. */
void ldprofile_choose(void)
{
	/* autoconf may take any message for a failure of its probe. */
	if (!ldprofile_name || !*ldprofile_name || bfd_link_relocatable(&link_info) ||
	    startswith(lbasename(output_filename), "conftest"))
		return;
	if (!read_profile()) {
		release_profile();
	} else if (has_own_layout()) {
		warn_unordered("the link has its own linker script or order file");
		release_profile();
	} else {
		if (chosen.path)
			track_dependency_files(chosen.path);
		ask_for_function_sections();
	}
}

/* The link's symbols. */

static struct code_section *code_of(const struct inputs *inputs, const asection *section)
{
	return section && section->id < inputs->section_count &&
			       inputs->sections[section->id].address
		       ? &inputs->sections[section->id]
		       : NULL;
}

static asection *section_of(const struct object *object, const Elf_Internal_Sym *symbol)
{
	return bfd_section_from_elf_index(object->file, symbol->st_shndx);
}

/* NULL unless the symbol has a name of its own and lies in code. */
static const char *name_in_code(const struct object *object, const Elf_Internal_Sym *symbol)
{
	const asection *section = section_of(object, symbol);

	if (!symbol->st_name || !section || !(section->flags & SEC_CODE) ||
	    ELF_ST_TYPE(symbol->st_info) == STT_SECTION)
		return NULL;
	return bfd_elf_string_from_elf_section(object->file, elf_symtab_hdr(object->file).sh_link,
					       symbol->st_name);
}

/* The section and offset that one of an object's symbols was resolved to; NULL if none. */
static asection *resolve(const struct object *object, size_t index, bfd_vma *offset)
{
	const size_t local_count = elf_symtab_hdr(object->file).sh_info;

	if (index >= object->symbol_count)
		return NULL;
	if (index < local_count) {
		*offset = object->symbols[index].st_value;
		return section_of(object, &object->symbols[index]);
	}

	struct elf_link_hash_entry **globals = elf_sym_hashes(object->file);
	const struct bfd_link_hash_entry *entry = globals && globals[index - local_count]
							  ? &globals[index - local_count]->root
							  : NULL;

	while (entry &&
	       (entry->type == bfd_link_hash_indirect || entry->type == bfd_link_hash_warning))
		entry = entry->u.i.link;
	if (!entry ||
	    (entry->type != bfd_link_hash_defined && entry->type != bfd_link_hash_defweak))
		return NULL;
	*offset = entry->u.def.value;
	return entry->u.def.section;
}

static void read_object(struct inputs *inputs, bfd *file)
{
	if (bfd_get_flavour(file) != bfd_target_elf_flavour ||
	    file->flags & (DYNAMIC | BFD_PLUGIN | BFD_LINKER_CREATED) || elf_bad_symtab(file))
		return;

	Elf_Internal_Shdr *table = &elf_symtab_hdr(file);
	const size_t count = table->sh_size / get_elf_backend_data(file)->s->sizeof_sym;
	Elf_Internal_Sym *symbols = bfd_elf_get_elf_syms(file, table, count, 0, NULL, NULL, NULL);

	if (symbols)
		inputs->objects[inputs->object_count++] =
			(struct object){.file = file, .symbols = symbols, .symbol_count = count};
}

static void assign_addresses(struct inputs *inputs)
{
	uint64_t end = 1;

	for (const asection *output = link_info.output_bfd->sections; output;
	     output = output->next) {
		for (const asection *section = output->map_head.s; section;
		     section = section->map_head.s) {
			if (!(section->flags & SEC_CODE) || section->id >= inputs->section_count)
				continue;
			end = align_power(end, section->alignment_power);
			inputs->sections[section->id].address = end;
			end += section->size;
		}
	}
}

static void read_inputs(struct inputs *inputs)
{
	size_t file_count = 0, symbol_count = 0;

	for (const bfd *file = link_info.input_bfds; file; file = file->link.next) {
		file_count++;
		for (const asection *section = file->sections; section; section = section->next)
			if (section->id >= inputs->section_count)
				inputs->section_count = section->id + 1;
	}
	inputs->sections = XCNEWVEC(struct code_section, inputs->section_count);
	inputs->objects = XNEWVEC(struct object, file_count);
	/* Unlike the list of BFDs, this one has the results of LTO in their place. */
	for (const lang_input_statement_type *input = (const void *)file_chain.head;
	     input && inputs->object_count < file_count; input = input->next)
		read_object(inputs, input->the_bfd);
	for (size_t i = 0; i < inputs->object_count; i++)
		symbol_count += inputs->objects[i].symbol_count;
	inputs->added = XNEWVEC(struct added_symbol, symbol_count);
	assign_addresses(inputs);
}

static void release_inputs(struct inputs *inputs)
{
	for (size_t i = 0; i < inputs->object_count; i++)
		free(inputs->objects[i].symbols);
	for (size_t i = 0; i < inputs->section_count; i++)
		free(inputs->sections[i].calls);
	free(inputs->objects);
	free(inputs->sections);
	free(inputs->added);
	free(inputs->targets);
}

/* -ffunction-sections puts f in .text.f or .text.GROUP.f, and f.cold in .text.unlikely.f. */
static bool is_named_after(const char *section, const char *symbol)
{
	const char *cold = strstr(symbol, ".cold");
	const size_t length = cold ? (size_t)(cold - symbol) : strlen(symbol);
	const size_t whole = strlen(section);

	return whole > length + 1 && section[whole - length - 1] == '.' &&
	       memcmp(section + whole - length, symbol, length) == 0 &&
	       !startswith(section, ".text.sorted.");
}

static int add_symbols(struct inputs *inputs, struct profiledb_link *link)
{
	struct added_symbol *next = inputs->added;

	for (size_t i = 0; i < inputs->object_count; i++) {
		const struct object *object = &inputs->objects[i];

		for (size_t j = 0; j < object->symbol_count; j++) {
			const Elf_Internal_Sym *entry = &object->symbols[j];
			const asection *section = section_of(object, entry);
			struct code_section *code = code_of(inputs, section);
			const char *name = code ? name_in_code(object, entry) : NULL;
			bfd_vma offset;

			/* A weak definition may have lost to another. */
			if (!name || resolve(object, j, &offset) != section)
				continue;

			const int status = profiledb_link_add_symbol(
				link, name, code->address + offset, entry->st_size, entry->st_info);

			if (status)
				return status;
			code->has_own_name |= is_named_after(section->name, name);
			*next++ = (struct added_symbol){object, entry};
		}
	}
	return PROFILEDB_OK;
}

/* The link's calls, which are known for x86-64 alone. */

/* Two of these relocations also serve to take an address, so the opcode has to tell. */
static bool is_branch(asection *section, const Elf_Internal_Rela *relocation)
{
	const unsigned type = ELF32_R_TYPE(relocation->r_info);
	bfd_byte opcode[2] = {0};
	const bfd_vma length = relocation->r_offset < 2 ? relocation->r_offset : 2;

	if (type != R_X86_64_PC32 && type != R_X86_64_GOTPCRELX)
		return type == R_X86_64_PLT32;
	if (!bfd_get_section_contents(section->owner, section, opcode + 2 - length,
				      (file_ptr)(relocation->r_offset - length), length))
		return false;
	if (type == R_X86_64_GOTPCRELX)
		return opcode[0] == 0xff && (opcode[1] == 0x15 || opcode[1] == 0x25);
	return opcode[1] == 0xe8 || opcode[1] == 0xe9 ||
	       (opcode[0] == 0x0f && (opcode[1] & 0xf0) == 0x80);
}

static int compare_sites(const void *first, const void *second)
{
	const struct call *a = first, *b = second;

	return (a->site > b->site) - (a->site < b->site);
}

static void read_calls(const struct inputs *inputs, const struct object *object, asection *section)
{
	struct code_section *code = code_of(inputs, section);
	Elf_Internal_Rela *relocations =
		_bfd_elf_link_read_relocs(object->file, section, NULL, NULL, link_info.keep_memory);

	code->calls = XNEWVEC(struct call, section->reloc_count);
	for (size_t i = 0; relocations && i < section->reloc_count; i++) {
		const Elf_Internal_Rela *relocation = &relocations[i];
		bfd_vma offset = 0;
		const struct code_section *callee =
			code_of(inputs, resolve(object, ELF64_R_SYM(relocation->r_info), &offset));

		/* A displacement counts from the end of its four bytes. */
		if (callee && is_branch(section, relocation))
			code->calls[code->call_count++] =
				(struct call){relocation->r_offset,
					      callee->address + offset + relocation->r_addend + 4};
	}
	qsort(code->calls, code->call_count, sizeof *code->calls, compare_sites);
	if (relocations != elf_section_data(section)->relocs)
		free(relocations);
}

static size_t count_calls_before(const struct code_section *code, bfd_vma site)
{
	size_t low = 0, high = code->call_count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (code->calls[middle].site < site)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static size_t find_calls(void *data, size_t number, const uint64_t **targets)
{
	struct inputs *inputs = data;
	const struct added_symbol *symbol = &inputs->added[number];
	asection *section = section_of(symbol->object, symbol->entry);
	const struct code_section *code = code_of(inputs, section);

	if (bfd_get_arch(section->owner) != bfd_arch_i386 ||
	    bfd_get_arch_size(section->owner) != 64)
		return 0;
	if (!code->calls)
		read_calls(inputs, symbol->object, section);

	const bfd_vma start = symbol->entry->st_value;
	const size_t first = count_calls_before(code, start);
	const size_t count = count_calls_before(code, start + symbol->entry->st_size) - first;

	*targets = inputs->targets = XRESIZEVEC(uint64_t, inputs->targets, count);
	for (size_t i = 0; i < count; i++)
		inputs->targets[i] = code->calls[first + i].target;
	return count;
}

/* Code that must stay contiguous, by the rules of prof-ld(1). */

/* Whether the symbol is a label with no code after it in its section. */
static bool is_boundary(const struct object *object, const Elf_Internal_Sym *symbol)
{
	const char *name = symbol->st_size ? NULL : name_in_code(object, symbol);
	const asection *section = section_of(object, symbol);

	if (!name || symbol->st_value < section->size || elf_section_flags(section) & SHF_GROUP ||
	    name[0] == '$' || startswith(name, ".L") || startswith(name, ".annobin_"))
		return false;
	/* Go's end label has this type, but so has a function that was compiled to nothing. */
	return ELF_ST_TYPE(symbol->st_info) != STT_FUNC ||
	       (section->size && !strstr(name, ".cold"));
}

static void pin_sections(struct inputs *inputs, const struct object *object, unsigned last_index)
{
	for (const asection *section = object->file->sections; section; section = section->next)
		if ((unsigned)elf_section_data(section)->this_idx <= last_index)
			inputs->sections[section->id].pinned = true;
}

static bool has_code(const bfd *file)
{
	for (const asection *section = file->sections; section; section = section->next)
		if (section->flags & SEC_CODE && section->size)
			return true;
	return false;
}

static void pin_within_object(struct inputs *inputs, struct object *object)
{
	unsigned last_index = 0;
	bool exported = false;

	for (size_t i = 0; i < object->symbol_count; i++) {
		const Elf_Internal_Sym *symbol = &object->symbols[i];

		if (!is_boundary(object, symbol))
			continue;
		exported |= ELF_ST_BIND(symbol->st_info) != STB_LOCAL;
		/* A label after code ends a range. One in an empty section may also start one. */
		if (!section_of(object, symbol)->size)
			last_index = UINT_MAX;
		else if (symbol->st_shndx > last_index)
			last_index = symbol->st_shndx;
	}
	if (last_index)
		pin_sections(inputs, object, last_index);
	object->is_bound = exported && !has_code(object->file);
}

static void pin_contiguous_code(struct inputs *inputs)
{
	size_t bound_count = 0, first = 0, end = 0;

	for (size_t i = 0; i < inputs->object_count; i++) {
		pin_within_object(inputs, &inputs->objects[i]);
		if (!inputs->objects[i].is_bound)
			continue;
		if (bound_count++ == 0)
			first = i;
		end = i + 1;
	}
	/* The other end of a lone label's range could be anywhere. */
	if (bound_count == 1) {
		first = 0;
		end = inputs->object_count;
	}
	for (size_t i = first; i < end; i++)
		pin_sections(inputs, &inputs->objects[i], UINT_MAX);
}

/* Moving sections. */

/*
 * A script among the inputs may add to .text, and put labels around what it adds. So only the first
 * run of patterns is ordered.
 */
static bool is_pattern(const lang_statement_union_type *statement)
{
	return statement && statement->header.type == lang_wild_statement_enum;
}

static lang_statement_union_type *first_pattern(const lang_output_section_statement_type *text)
{
	lang_statement_union_type *statement = text->children.head;

	while (statement && !is_pattern(statement))
		statement = statement->header.next;
	return statement;
}

static struct code_section *code_of_statement(const struct inputs *inputs,
					      const lang_statement_union_type *statement)
{
	return statement->header.type == lang_input_section_enum
		       ? code_of(inputs, statement->input_section.section)
		       : NULL;
}

static void note_statements(struct inputs *inputs, lang_statement_union_type *pattern)
{
	for (; is_pattern(pattern); pattern = pattern->header.next) {
		for (lang_statement_union_type *child = pattern->wild_statement.children.head;
		     child; child = child->header.next) {
			struct code_section *code = code_of_statement(inputs, child);

			if (code)
				code->statement = child;
		}
	}
}

static void remove_placed(const struct inputs *inputs, lang_statement_list_type *list)
{
	for (list->tail = &list->head; *list->tail;) {
		const struct code_section *code = code_of_statement(inputs, *list->tail);

		if (code && code->placed)
			*list->tail = (*list->tail)->header.next;
		else
			list->tail = &(*list->tail)->header.next;
	}
}

/* BFD keeps a list of its own of an output section's inputs, which some targets walk. */
static void move_first_in_bfd(asection *section)
{
	asection *output = section->output_section;
	asection *before = section->map_tail.s, *after = section->map_head.s;

	if (!before)
		return;
	before->map_head.s = after;
	(after ? after : output)->map_tail.s = before;
	section->map_tail.s = NULL;
	section->map_head.s = output->map_head.s;
	output->map_head.s->map_tail.s = section;
	output->map_head.s = section;
}

static void move_first(lang_statement_list_type *list, lang_statement_union_type *statement)
{
	statement->header.next = list->head;
	if (!list->head)
		list->tail = &statement->header.next;
	list->head = statement;
	move_first_in_bfd(statement->input_section.section);
}

/* Returns whether any section has moved. */
static bool move_sections(struct inputs *inputs, lang_statement_union_type *patterns,
			  const size_t *order, size_t count)
{
	lang_statement_union_type **moved = XNEWVEC(lang_statement_union_type *, count);
	size_t moved_count = 0;

	note_statements(inputs, patterns);
	for (size_t i = 0; i < count; i++) {
		const struct added_symbol *symbol = &inputs->added[order[i]];
		struct code_section *code =
			code_of(inputs, section_of(symbol->object, symbol->entry));

		if (code->statement && code->has_own_name && !code->pinned && !code->placed) {
			code->placed = true;
			moved[moved_count++] = code->statement;
		}
	}
	for (lang_statement_union_type *each = patterns; is_pattern(each); each = each->header.next)
		remove_placed(inputs, &each->wild_statement.children);
	for (size_t i = moved_count; i-- > 0;)
		move_first(&patterns->wild_statement.children, moved[i]);
	free(moved);
	return moved_count > 0;
}

static void order_text(const lang_output_section_statement_type *text)
{
	struct inputs inputs = {0};
	const struct profiledb_link_opts opts = {sizeof opts, find_calls, &inputs};
	struct profiledb_link *link;
	const size_t *order = NULL;
	size_t count = 0;
	int status = profiledb_link_new(context, &opts, &link);

	read_inputs(&inputs);
	pin_contiguous_code(&inputs);
	if (!status)
		status = add_symbols(&inputs, link);
	if (!status)
		status = profiledb_link_order(link, profile, &order, &count);
	if (status) {
		if (status != PROFILEDB_STALE || !(chosen.flags & PROFILEDB_CHOICE_GUESSED))
			warn_unordered(profiledb_context_error(context));
	} else if (!move_sections(&inputs, first_pattern(text), order, count)) {
		warn_unordered("the profile's functions lie between labels, "
			       "or were compiled without -ffunction-sections");
	} else if (chosen.flags & PROFILEDB_CHOICE_OLDER) {
		fprintf(stderr, "%s: %s: using the profile of an earlier version, %s\n",
			program_name, output_filename, chosen.name);
	}
	profiledb_link_free(link);
	release_inputs(&inputs);
}

/* Runs after LTO and --gc-sections, when every input section has an output section. */
void ldprofile_order(void)
{
	if (!profile)
		return;

	const lang_output_section_statement_type *text = lang_output_section_find(".text");

	if (bfd_get_flavour(link_info.output_bfd) != bfd_target_elf_flavour ||
	    !is_elf_hash_table(link_info.hash) || !text)
		warn_unordered("the output is not ELF with a .text section");
	else if (text->addr_tree) /* Whoever gives the address may count on what comes first. */
		warn_unordered("the link gives .text an address");
	else
		order_text(text);
	release_profile();
}
