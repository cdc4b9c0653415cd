#include "link/contiguous-code.h"

#include "base/text.h"
#include "profile/symbol.h"

static bool is_boundary(const struct code_symbol *symbol)
{
	const GElf_Sym *entry = &symbol->entry;

	/* The linker may drop a group for another copy, so nothing can count on its place. */
	if (entry->st_size || entry->st_value < symbol->section.sh_size ||
	    (symbol->section.sh_flags & SHF_GROUP) || symbol_is_marker(symbol->name))
		return false;
	/* Go's end label has this type, but so has a function that was compiled to nothing. */
	return GELF_ST_TYPE(entry->st_info) != STT_FUNC ||
	       (symbol->section.sh_size && !symbol_is_cold_part(symbol->name));
}

static void add_stem(struct contiguous_code *ranges, const char *name)
{
	names_intern(&ranges->names, name, symbol_stem_length(name));
}

/* An order reaches .text.hot.f.part.0 by the name f, and .text.caml.f by the name caml. */
static void add_section(struct contiguous_code *ranges, const char *section)
{
	const char *rest = section_after_text(section);

	if (!rest || !*rest)
		return;
	add_stem(ranges, rest + 1);
	if (after_prefix(rest, ".hot.") || after_prefix(rest, ".startup.") ||
	    after_prefix(rest, ".unlikely."))
		add_stem(ranges, strchr(rest + 1, '.') + 1);
}

static void add_sections_before(struct contiguous_code *ranges, const struct object *object,
				size_t end)
{
	struct code_symbol symbol;

	for (size_t i = 1; i < end; i++)
		add_section(ranges, object_section_name(object, i));
	for (size_t i = 1; i < object->symbol_count; i++)
		if (object_code_symbol(object, i, &symbol) && symbol.section_index < end)
			names_intern(&ranges->names, symbol.name, strlen(symbol.name));
}

void contiguous_add_object(struct contiguous_code *ranges, const struct object *object)
{
	struct code_symbol symbol;
	bool exported = false;
	size_t end = 0;

	for (size_t i = 1; i < object->symbol_count; i++) {
		/* Most symbols have a size, which is quicker to read than their section. */
		if (!object_symbol(object, i, &symbol.entry, &symbol.section_index) ||
		    symbol.entry.st_size || !object_code_symbol(object, i, &symbol) ||
		    !is_boundary(&symbol))
			continue;
		exported = exported || GELF_ST_BIND(symbol.entry.st_info) != STB_LOCAL;
		/* A label after code ends a range. One in an empty section may also start one. */
		if (!symbol.section.sh_size)
			end = object->section_count;
		else if (end <= symbol.section_index)
			end = symbol.section_index + 1;
	}
	if (!end)
		return;
	add_sections_before(ranges, object, end);
	if (!ranges->example)
		ranges->example = object->path;
	if (exported && !object->has_code) {
		if (ranges->bound_count++ == 0)
			ranges->example = ranges->first_bound = object->path;
		ranges->last_bound = object->path;
	}
}

static void add_whole_object(void *ranges, const struct object *object)
{
	add_sections_before(ranges, object, object->section_count);
}

void contiguous_finish(struct contiguous_code *ranges, const struct string_list *files)
{
	/* The other end of a lone label's range could be anywhere. */
	const bool lone = ranges->bound_count == 1;
	bool inside = lone;

	for (size_t i = 0; i < files->count; i++) {
		inside = inside || files->items[i] == ranges->first_bound;
		if (inside)
			object_visit_file(files->items[i], add_whole_object, ranges);
		if (!lone && files->items[i] == ranges->last_bound)
			break;
	}
}

void contiguous_release(struct contiguous_code *ranges)
{
	names_release(&ranges->names);
}

size_t contiguous_exclude(const struct contiguous_code *ranges, struct order *order)
{
	const size_t count = order->count;
	size_t kept = 0;

	for (size_t i = 0; i < count; i++) {
		const char *name = order_name(order, i);

		if (names_find(&ranges->names, name, strlen(name)) == NONE &&
		    names_find(&ranges->names, name, symbol_stem_length(name)) == NONE)
			order->functions[kept++] = order->functions[i];
	}
	order->count = kept;
	return count - kept;
}
