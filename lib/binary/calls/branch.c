#include "binary/calls/branch.h"

#include "base/alloc.h"
#include "profile/symbol.h"

const struct machine *machine_of(const GElf_Ehdr *header)
{
	switch (header->e_machine) {
	case EM_AARCH64:
		return &machine_aarch64;
	case EM_X86_64:
		return &machine_x86_64;
	default:
		return NULL;
	}
}

void branches_add(struct branches *branches, struct branch branch)
{
	GROW(branches->list, branches->capacity, branches->count + 1);
	branches->list[branches->count++] = branch;
}

bool branch_is_a_call(const struct branch *branch, const char *from, const char *to)
{
	return branch->is_call || !symbol_is_cold_jump(from, to);
}

void code_trim(struct code *code, const struct binary *binary, const struct symbol *function)
{
	const struct symbol *next = function + 1;

	if (code->length > function->size)
		code->length = (size_t)function->size;
	if (next < binary->functions + binary->function_count &&
	    code->length > next->address - function->address)
		code->length = (size_t)(next->address - function->address);
}
