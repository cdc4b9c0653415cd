#include "binary/inlined-instances.h"

#include <dwarf.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/binary-search.h"
#include "base/limits.h"
#include "base/pair-map.h"
#include "base/text.h"
#include "binary/demangle.h"
#include "binary/dwarf-file.h"
#include "binary/mangle.h"
#include "profile/symbol.h"

/* How much of a unit has been searched for functions. Few of them are inside others. */
enum search_depth {
	SEARCHED_NOTHING,
	SEARCHED_OUTSIDE_FUNCTIONS,
	SEARCHED_ALL,
};

struct unit {
	Dwarf_Die top;
	enum search_depth searched;
};

struct unit_range {
	uint64_t start, end;
	size_t unit;
};

struct origin {
	Dwarf_Die entry;
	struct unit *unit;	   /* one that holds a copy */
	const struct symbol *copy; /* one that was not inlined; or NULL */
};

struct inline_reader {
	const struct binary *binary;
	struct dwarf_file file;
	struct unit *units;
	struct unit_range *ranges; /* rising */
	struct unit *current;	   /* the unit that is being read */
	bool searched_lto_units;
	struct origin *origins;
	size_t unit_count, unit_capacity, range_count, range_capacity, origin_capacity;
	struct map origin_numbers; /* by the entry's address in memory; one more than the number */
	Dwarf_Die *definitions;	   /* for each of the binary's functions; zeroed until found */
	struct inlined_instances found;
};

static int compare_ranges(const void *first, const void *second)
{
	const struct unit_range *a = first, *b = second;

	return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(b->unit, a->unit);
}

/* GNU ld leaves what it discards at address 0, from where it may reach over real code. */
static bool is_discarded(const struct inline_reader *reader, uint64_t start)
{
	return !start && !binary_function_at(reader->binary, 0);
}

/* This reads each unit's first entry, because clang writes no .debug_aranges. */
static void list_units(struct inline_reader *reader)
{
	Dwarf_Addr base, start, end;
	Dwarf_Die top;

	for (Dwarf_CU *unit = NULL;
	     dwarf_get_units(reader->file.dwarf, unit, &unit, NULL, NULL, &top, NULL) == 0;) {
		if (!top.addr)
			continue;
		for (ptrdiff_t at = 0; (at = dwarf_ranges(&top, at, &base, &start, &end)) > 0;) {
			if (start >= end || is_discarded(reader, start))
				continue;
			GROW(reader->ranges, reader->range_capacity, reader->range_count + 1);
			reader->ranges[reader->range_count++] =
				(struct unit_range){start, end, reader->unit_count};
		}
		GROW(reader->units, reader->unit_capacity, reader->unit_count + 1);
		reader->units[reader->unit_count++] = (struct unit){top, SEARCHED_NOTHING};
	}
	sort_array(reader->ranges, reader->range_count, sizeof *reader->ranges, compare_ranges);
}

struct inline_reader *inline_reader_open(const struct binary *binary)
{
	struct dwarf_file file;

	if (!dwarf_file_open(&file, binary))
		return NULL;

	struct inline_reader *reader = xcalloc(1, sizeof *reader);

	reader->binary = binary;
	reader->file = file;
	reader->definitions = xcalloc(binary->function_count, sizeof *reader->definitions);
	list_units(reader);
	return reader;
}

/* The number of the function that an entry is a copy of, or is itself. */
static uint32_t origin_of(struct inline_reader *reader, Dwarf_Die entry)
{
	/* GCC leads from a constructor's C2 on to its C4, which is no symbol. */
	for (size_t i = 0; i < LIMIT_NESTING && dwarf_follow(&entry, DW_AT_abstract_origin); i++)
		if (dwarf_hasattr(&entry, DW_AT_linkage_name))
			break;

	uint64_t *number = map_at(&reader->origin_numbers, (uintptr_t)entry.addr, 0);

	if (!*number) {
		*number = reader->origin_numbers.count;
		GROW(reader->origins, reader->origin_capacity, *number);
		reader->origins[*number - 1] = (struct origin){entry, reader->current, NULL};
	}
	return (uint32_t)*number - 1;
}

static void add_definition(struct inline_reader *reader, Dwarf_Die *entry)
{
	const struct binary *binary = reader->binary;
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;) {
		const struct symbol *function =
			start < end ? binary_function_at(binary, start) : NULL;

		if (!function || reader->definitions[function - binary->functions].addr)
			continue;
		reader->definitions[function - binary->functions] = *entry;

		const uint32_t origin = origin_of(reader, *entry);

		reader->origins[origin].copy = function;
	}
}

static void find_definitions(struct inline_reader *reader, Dwarf_Die *entry, bool everywhere,
			     size_t depth)
{
	Dwarf_Die child;

	if (depth == LIMIT_NESTING || dwarf_child(entry, &child) != 0)
		return;
	do {
		const int tag = dwarf_tag(&child);

		if (tag == DW_TAG_subprogram)
			add_definition(reader, &child);
		if (everywhere ? tag != DW_TAG_inlined_subroutine : tag == DW_TAG_namespace)
			find_definitions(reader, &child, everywhere, depth + 1);
	} while (dwarf_siblingof(&child, &child) == 0);
}

static void search_further(struct inline_reader *reader, struct unit *unit)
{
	Dwarf_Die contents = dwarf_unit_contents(unit->top);

	reader->current = unit;
	find_definitions(reader, &contents, ++unit->searched == SEARCHED_ALL, 0);
}

static struct unit *unit_of(const struct inline_reader *reader, const struct symbol *function)
{
	const size_t before =
		SEARCH_UP_TO(reader->ranges, reader->range_count, start, function->address);

	return before && function->address < reader->ranges[before - 1].end
		       ? &reader->units[reader->ranges[before - 1].unit]
		       : NULL;
}

static Dwarf_Die *definition_of(struct inline_reader *reader, const struct symbol *function)
{
	Dwarf_Die *definition = &reader->definitions[function - reader->binary->functions];
	struct unit *unit = reader->current = unit_of(reader, function);

	while (unit && !definition->addr && unit->searched != SEARCHED_ALL)
		search_further(reader, unit);
	return unit && definition->addr ? definition : NULL;
}

static void add_range(struct inlined_instances *found, const struct symbol *function,
		      uint64_t start, uint64_t end)
{
	const uint64_t limit = function->address + function->size;

	if (start < function->address || start >= limit || end < start)
		return;
	GROW(found->ranges, found->range_capacity, found->range_count + 1);
	found->ranges[found->range_count++] = (struct inlined_range){
		start, end < limit ? end : limit, (uint32_t)found->count - 1};
}

static uint32_t add_instance(struct inline_reader *reader, const struct symbol *function,
			     Dwarf_Die *entry, uint32_t parent)
{
	struct inlined_instances *found = &reader->found;
	Dwarf_Addr base, start, end;
	Dwarf_Attribute attribute;

	GROW(found->list, found->capacity, found->count + 1);
	found->list[found->count++] = (struct inlined_instance){
		parent, origin_of(reader, *entry),
		dwarf_number(dwarf_attr(entry, DW_AT_call_line, &attribute))};
	if (dwarf_formaddr(dwarf_attr(entry, DW_AT_entry_pc, &attribute), &start) == 0)
		add_range(found, function, start, start);
	for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;)
		add_range(found, function, start, end);
	return (uint32_t)found->count - 1;
}

static void find_instances(struct inline_reader *reader, const struct symbol *function,
			   Dwarf_Die *entry, uint32_t parent, size_t depth)
{
	Dwarf_Die child;

	if (depth == LIMIT_NESTING || dwarf_child(entry, &child) != 0)
		return;
	do {
		const int tag = dwarf_tag(&child);

		if (tag == DW_TAG_inlined_subroutine)
			find_instances(reader, function, &child,
				       add_instance(reader, function, &child, parent), depth + 1);
		else if (tag == DW_TAG_lexical_block)
			find_instances(reader, function, &child, parent, depth + 1);
	} while (dwarf_siblingof(&child, &child) == 0);
}

const struct inlined_instances *inline_reader_instances(struct inline_reader *reader,
							const struct symbol *function)
{
	Dwarf_Die *definition = definition_of(reader, function);

	reader->found.count = reader->found.range_count = 0;
	if (definition)
		find_instances(reader, function, definition, NONE, 0);
	return &reader->found;
}

/* Whether the origin's symbol is mangled, although it has no linkage name. */
static bool is_local_gcc_cxx(struct origin *origin)
{
	Dwarf_Die unit;

	if (dwarf_hasattr_integrate(&origin->entry, DW_AT_external) &&
	    !dwarf_hasattr_integrate(&origin->entry, DW_AT_object_pointer))
		return false;
	/* The partial units that dwz makes have no language. */
	if (!dwarf_diecu(&origin->entry, &unit, NULL, NULL) || dwarf_srclang(&unit) < 0)
		unit = dwarf_unit_contents(origin->unit->top);

	const int language = dwarf_srclang(&unit);

	return (language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_11 ||
		language == DW_LANG_C_plus_plus_14) &&
	       !dwarf_unit_is_by_llvm(&unit);
}

static bool is_lto_unit(struct unit *unit)
{
	const char *name = dwarf_diename(&unit->top);

	return name && equal(name, "<artificial>");
}

/* A local function's copies are all in one unit, unless LTO has spread them over its own. */
static void search_for_copies(struct inline_reader *reader, struct unit *unit)
{
	if (!is_lto_unit(unit)) {
		while (unit->searched != SEARCHED_ALL)
			search_further(reader, unit);
		return;
	}
	for (size_t i = 0; !reader->searched_lto_units && i < reader->unit_count; i++)
		if (reader->units[i].searched == SEARCHED_NOTHING && is_lto_unit(&reader->units[i]))
			search_further(reader, &reader->units[i]);
	reader->searched_lto_units = true;
}

char *inline_reader_name(struct inline_reader *reader, uint32_t origin)
{
	Dwarf_Die entry = reader->origins[origin].entry;
	const char *name = dwarf_linkage_name(&entry);

	if (name) {
		char *symbol = xstrdup(name);

		mangled_name_make_base_variant(symbol);
		return symbol;
	}
	if (!(name = dwarf_diename(&entry)))
		return NULL;
	if (!is_local_gcc_cxx(&reader->origins[origin]))
		return xstrdup(name);
	search_for_copies(reader, reader->origins[origin].unit);

	const struct symbol *copy = reader->origins[origin].copy;

	return copy ? xstrndup(copy->name, symbol_stem_length(copy->name))
		    : mangle_subprogram(&entry);
}

uint32_t inline_reader_declared_at(const struct inline_reader *reader, uint32_t origin)
{
	Dwarf_Attribute attribute;

	return dwarf_number(
		dwarf_attr_integrate(&reader->origins[origin].entry, DW_AT_decl_line, &attribute));
}

static uint64_t row_address(Dwarf_Lines *rows, size_t row)
{
	Dwarf_Addr address;

	return dwarf_lineaddr(dwarf_onesrcline(rows, row), &address) == 0 ? address : UINT64_MAX;
}

void inline_reader_line_starts(struct inline_reader *reader, const struct symbol *function,
			       struct line_starts *starts)
{
	struct unit *unit = unit_of(reader, function);
	Dwarf_Lines *rows;
	size_t row = 0, count;

	if (!unit || dwarf_getsrclines(&unit->top, &rows, &count) != 0)
		return;
	for (size_t high = count; row < high;) {
		const size_t middle = row + (high - row) / 2;

		if (row_address(rows, middle) < function->address)
			row = middle + 1;
		else
			high = middle;
	}
	for (; row < count && row_address(rows, row) - function->address < function->size; row++) {
		GROW(starts->addresses, starts->capacity, starts->count + 1);
		starts->addresses[starts->count++] = row_address(rows, row);
	}
}

const struct dwarf_file *inline_reader_file(const struct inline_reader *reader)
{
	return &reader->file;
}

void inline_reader_close(struct inline_reader *reader)
{
	if (!reader)
		return;
	dwarf_file_close(&reader->file);
	map_release(&reader->origin_numbers);
	free(reader->units);
	free(reader->ranges);
	free(reader->origins);
	free(reader->definitions);
	free(reader->found.list);
	free(reader->found.ranges);
	free(reader);
}
