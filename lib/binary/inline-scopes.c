#include "binary/inline-scopes.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/binary-search.h"
#include "base/limits.h"

/* DW_AT_GNU_discriminator, which older dwarf.h lacks. */
enum {
	ATTRIBUTE_DISCRIMINATOR = 0x2136
};

/* One pass over the units that hold any of the addresses. */
struct walk {
	struct scopes *scopes;
	const struct binary *binary;
	const uint64_t *addresses;
	size_t count;
	bool by_llvm;
	Dwarf_Die unit;
};

static size_t first_from(const struct walk *walk, uint64_t address)
{
	return address ? search_up_to(walk->addresses, walk->count, sizeof address, 0, address - 1)
		       : 0;
}

/* GNU ld leaves what it discards at address 0, from where it may reach over real code. */
static bool is_discarded(const struct walk *walk, uint64_t start, uint64_t end)
{
	if (start || binary_function_at(walk->binary, 0))
		return false;
	if (end > walk->scopes->discarded_end)
		walk->scopes->discarded_end = end;
	return true;
}

static bool holds_any(const struct walk *walk, Dwarf_Die *unit)
{
	Dwarf_Addr base, start, end;
	bool any = false;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(unit, at, &base, &start, &end)) > 0;)
		any |= !is_discarded(walk, start, end) &&
		       first_from(walk, start) < first_from(walk, end);
	return any;
}

/* Moves the entry's addresses from the parent to the next scope. False if it has none. */
static bool claim_addresses(const struct walk *walk, Dwarf_Die *entry, uint32_t parent)
{
	uint32_t *innermost = walk->scopes->innermost;
	Dwarf_Addr base, start, end;
	bool claimed = false;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;) {
		if (is_discarded(walk, start, end))
			continue;
		for (size_t i = first_from(walk, start);
		     i < walk->count && walk->addresses[i] < end; i++) {
			if (innermost[i] == parent) {
				innermost[i] = (uint32_t)walk->scopes->count;
				claimed = true;
			}
		}
	}
	return claimed;
}

static name_id intern_name(struct names *names, Dwarf_Die *entry)
{
	const char *name = dwarf_linkage_name(entry);

	if (!name)
		name = dwarf_diename(entry);
	return names_intern(names, name ? name : "", name ? strlen(name) : 0);
}

/* NONE if nothing can be placed inside it. */
static uint32_t add_scope(const struct walk *walk, Dwarf_Die *entry, uint32_t parent)
{
	struct scopes *scopes = walk->scopes;
	struct scope scope = {
		.parent = parent, .name = NONE, .by_llvm = walk->by_llvm, .unit = walk->unit};
	Dwarf_Attribute attribute;

	if (!claim_addresses(walk, entry, parent))
		return NONE;
	scope.declared_at = dwarf_number(dwarf_attr_integrate(entry, DW_AT_decl_line, &attribute));
	if (parent != NONE) {
		scope.name = intern_name(&scopes->names, entry);
		scope.call.number = dwarf_number(dwarf_attr(entry, DW_AT_call_line, &attribute));
		scope.call.discriminator =
			dwarf_number(dwarf_attr(entry, ATTRIBUTE_DISCRIMINATOR, &attribute));
	}
	GROW(scopes->list, scopes->capacity, scopes->count + 1);
	scopes->list[scopes->count++] = scope;
	return scope.declared_at || parent != NONE ? (uint32_t)scopes->count - 1 : NONE;
}

/* Even an entry without code is entered: a lambda's lies within a type within a function. */
static void walk_children(const struct walk *walk, Dwarf_Die *entry, uint32_t scope, size_t depth)
{
	Dwarf_Die child;

	if (depth == LIMIT_NESTING || dwarf_child(entry, &child) != 0)
		return;
	do {
		const int tag = dwarf_tag(&child);
		uint32_t inner = scope;

		if (tag == DW_TAG_subprogram)
			inner = add_scope(walk, &child, NONE);
		else if (tag == DW_TAG_inlined_subroutine &&
			 (scope == NONE || (inner = add_scope(walk, &child, scope)) == NONE))
			continue;
		walk_children(walk, &child, inner, depth + 1);
	} while (dwarf_siblingof(&child, &child) == 0);
}

void scopes_find(struct scopes *scopes, const struct binary *binary, Dwarf *dwarf,
		 const uint64_t *addresses, size_t count)
{
	struct walk walk = {scopes, binary, addresses, count, .by_llvm = false};
	Dwarf_Die top;

	scopes->innermost = xcalloc(count, sizeof *scopes->innermost);
	for (size_t i = 0; i < count; i++)
		scopes->innermost[i] = NONE;
	for (Dwarf_CU *unit = NULL;
	     dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &top, NULL) == 0;) {
		if (!top.addr || !holds_any(&walk, &top))
			continue;
		walk.unit = top;
		top = dwarf_unit_contents(top);
		walk.by_llvm = dwarf_unit_is_by_llvm(&top);
		walk_children(&walk, &top, NONE, 0);
	}
}

bool scope_find_line(const struct scope *scope, uint64_t address, struct source_line *line)
{
	Dwarf_Die unit = scope->unit;
	Dwarf_Line *row = dwarf_getsrc_die(&unit, address);
	unsigned discriminator;
	int number;

	if (dwarf_lineno(row, &number) != 0 || dwarf_linediscriminator(row, &discriminator) != 0)
		return false;
	*line = (struct source_line){(uint32_t)number, discriminator};
	return true;
}

void scopes_release(struct scopes *scopes)
{
	free(scopes->list);
	free(scopes->innermost);
	names_release(&scopes->names);
	*scopes = (struct scopes){0};
}
