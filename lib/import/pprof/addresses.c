#include "import/pprof/counts.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/binary-search.h"
#include "binary/calls/return-address.h"
#include "import/common/name-lookup.h"
#include "sampling/count.h"

/* Signal frames and other spellings of a name make a few locations of the right build misfit. */
enum {
	MOST_MISFITS_PERCENT = 25
};

/* An address with no mapping is taken to be the one that the linker gave. */
static uint32_t place_of(const struct pprof_selection *selection, uint32_t at, uint64_t back)
{
	const struct pprof_location *location = &selection->file->locations[at];
	const struct pprof_mapping *mapping =
		location->mapping == NONE ? NULL : &selection->file->mappings[location->mapping];
	const struct binary *binary = &selection->module->binary;
	const uint64_t address = location->address - back;
	size_t length;

	if (selection->owners[at] != selection->module)
		return NONE;
	if (mapping && (mapping->start || mapping->offset))
		return module_place(selection->module, address - mapping->start + mapping->offset);

	const unsigned char *code = binary_bytes(binary, address, &length);

	return code ? module_place(selection->module, (uint64_t)(code - binary->image)) : NONE;
}

static struct code_address code_of(const struct pprof_selection *selection, uint32_t at,
				   uint64_t back)
{
	return (struct code_address){selection->module, place_of(selection, at, back)};
}

/* Go and pprof give a caller as the last byte of its call, but the format allows the next too. */
static struct code_address call_site_of(const struct pprof_selection *selection, uint32_t at)
{
	const struct code_address before = code_of(selection, at, 1);

	return code_address_ends_call(before) ? before : code_of(selection, at, 0);
}

uint64_t pprof_count_addresses(const struct pprof_selection *selection, struct profile *profile)
{
	const struct pprof_file *file = selection->file;
	uint64_t unplaced = 0;

	for (size_t i = 0; i < file->stack_count; i++) {
		const struct pprof_stack *stack = &file->stacks[i];
		const uint32_t *steps = &file->steps[stack->first_step];
		struct code_address callee = code_of(selection, *steps, 0);

		if (callee.place != NONE)
			address_counts_add_cost(&callee.module->counts,
						callee.module->places[callee.place].address,
						stack->weight);
		else if (selection->owners[*steps] == selection->module)
			unplaced = count_add(unplaced, stack->weight);
		for (size_t depth = 1; depth < stack->depth; depth++) {
			const struct code_address site = call_site_of(selection, steps[depth]);

			count_presence(site);
			count_call(site, callee, stack->weight, i + 1);
			callee = site;
		}
	}
	return count_add(unplaced,
			 module_to_profile(selection->module, selection->lines, profile).cost);
}

/* A symbol may go on with .cold or Go's .abi0, and Go prints a generic function as f[...]. */
static bool name_is_at(const struct binary *binary, const char *name, uint64_t address)
{
	const struct symbol *function = binary_function_at(binary, address);

	for (size_t i = SEARCH_UP_TO(binary->symbols, binary->symbol_count, address, address);
	     function && i-- && binary->symbols[i].address >= function->address;)
		if (strncmp(binary->symbols[i].name, name, strcspn(name, "[")) == 0 ||
		    name_matches_symbol(name, binary->symbols[i].name))
			return true;
	return false;
}

static bool location_fits(const struct pprof_selection *selection, uint32_t at, bool is_caller)
{
	const struct pprof_file *file = selection->file;
	const struct pprof_location *location = &file->locations[at];
	const struct binary *binary = &selection->module->binary;
	const uint32_t place = place_of(selection, at, 0);
	uint64_t target;

	if (place == NONE)
		return false;

	const uint64_t address = selection->module->places[place].address;

	if (location->line_count) {
		const name_id name =
			file->lines[location->first_line + location->line_count - 1].function;

		return name_is_at(binary, names_text(&file->names, name), address);
	}
	return !is_caller || call_before(binary, address + 1, &target) != CALL_NONE ||
	       call_before(binary, address, &target) != CALL_NONE;
}

bool pprof_addresses_fit(const struct pprof_selection *selection)
{
	const struct pprof_file *file = selection->file;
	bool *seen = xcalloc(file->location_count, sizeof *seen);
	uint64_t tests = 0, misfits = 0;

	for (size_t i = 0; i < file->stack_count; i++) {
		for (size_t depth = 0; depth < file->stacks[i].depth; depth++) {
			const uint32_t at = file->steps[file->stacks[i].first_step + depth];

			if (seen[at] || selection->owners[at] != selection->module)
				continue;
			seen[at] = true;

			const bool fits = location_fits(selection, at, depth > 0);

			/* A nameless leaf would fit the code of any build, so it shows nothing. */
			tests += !fits || depth || file->locations[at].line_count;
			misfits += !fits;
		}
	}
	free(seen);
	return 100 * misfits <= MOST_MISFITS_PERCENT * tests;
}
