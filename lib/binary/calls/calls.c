#include "binary/calls/calls.h"

#include <limits.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "profile/symbol.h"

/* An ifunc is left out: its symbol is the resolver, which is not where the call goes. */
static void read_slots(struct calls *calls, Elf_Data *relocations, Elf_Data *symbols)
{
	GElf_Rela relocation;
	GElf_Sym symbol;

	for (int i = 0; i < INT_MAX && gelf_getrela(relocations, i, &relocation); i++) {
		const uint64_t type = GELF_R_TYPE(relocation.r_info);

		if ((type == calls->machine->jump_slot || type == calls->machine->global_data) &&
		    gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol) &&
		    symbol.st_shndx != SHN_UNDEF && GELF_ST_TYPE(symbol.st_info) != STT_GNU_IFUNC)
			*map_at(&calls->slots, relocation.r_offset, 0) = symbol.st_value;
	}
}

bool calls_init(struct calls *calls, const struct binary *binary)
{
	static const char *const tables[] = {".rela.plt", ".rela.dyn"};

	*calls = (struct calls){.binary = binary, .machine = machine_of(&binary->header)};
	if (!calls->machine && !binary->find_targets)
		return false;
	for (size_t i = 0; calls->machine && i < COUNT_OF(tables); i++) {
		GElf_Shdr header;
		Elf_Scn *table = binary_section(binary, tables[i], &header);

		if (table)
			read_slots(calls, elf_getdata(table, NULL),
				   elf_getdata(elf_getscn(binary->elf, header.sh_link), NULL));
	}
	return true;
}

static struct code code_at(const struct binary *binary, uint64_t address)
{
	struct code code = {.address = address};

	code.bytes = binary_bytes(binary, address, &code.length);
	return code;
}

static const struct symbol *callee_in_slot(const struct calls *calls, uint64_t slot)
{
	const uint64_t *address = map_find(&calls->slots, slot, 0);
	const struct symbol *callee =
		address ? binary_function_starting_at(calls->binary, *address) : NULL;

	return callee && !symbol_is_plt_stub(callee) ? callee : NULL;
}

static const struct symbol *callee_of(const struct calls *calls, const struct branch *branch)
{
	if (branch->through_slot)
		return callee_in_slot(calls, branch->target);

	const struct symbol *callee = binary_function_starting_at(calls->binary, branch->target);
	uint64_t slot;

	if (callee && !symbol_is_plt_stub(callee))
		return callee;
	if (calls->slots.count && (callee || !binary_function_at(calls->binary, branch->target)) &&
	    calls->machine->stub_slot(code_at(calls->binary, branch->target), &slot))
		return callee_in_slot(calls, slot);
	return NULL;
}

static void add_call(struct calls *calls, struct call call)
{
	GROW(calls->found, calls->capacity, calls->count + 1);
	calls->found[calls->count++] = call;
}

/* A linker gives the targets of branches, but neither their sites nor their kinds. */
static size_t find_through_linker(struct calls *calls, const struct symbol *function)
{
	const struct binary *binary = calls->binary;
	const uint64_t *targets = NULL;
	const size_t count = binary->find_targets(binary->linker_data, function, &targets);

	for (size_t i = 0; i < count; i++) {
		const struct symbol *callee =
			binary_function_starting_at(calls->binary, targets[i]);

		if (callee && !symbol_is_cold_jump(function->name, callee->name))
			add_call(calls, (struct call){function->address, callee, false});
	}
	return calls->count;
}

size_t calls_find(struct calls *calls, const struct symbol *function)
{
	const struct binary *binary = calls->binary;
	struct code code = code_at(binary, function->address);

	calls->count = calls->branches.count = 0;
	if (binary->find_targets)
		return find_through_linker(calls, function);
	if (!calls->machine || !code.bytes || symbol_is_plt_stub(function))
		return 0;
	code_trim(&code, binary, function);
	calls->machine->find_branches(code, &calls->branches);
	for (size_t i = 0; i < calls->branches.count; i++) {
		const struct branch *branch = &calls->branches.list[i];

		if (!branch->is_call && branch->target - code.address < code.length)
			continue;

		const struct symbol *callee = callee_of(calls, branch);

		if (callee && branch_is_a_call(branch, function->name, callee->name))
			add_call(calls, (struct call){branch->site, callee, !branch->is_call});
	}
	return calls->count;
}

void calls_release(struct calls *calls)
{
	free(calls->found);
	free(calls->branches.list);
	map_release(&calls->slots);
	*calls = (struct calls){0};
}
