#include "unwind/cfi.h"

#include <dwarf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"

#define UNKNOWN ((struct register_rule){.base = BASE_UNKNOWN})

enum {
	BASE_CONSTANT = BASE_UNKNOWN + 1,
	DEEPEST_EXPRESSION = 8
};

/*
 * DWARF expressions are evaluated ahead of time, on rules in place of numbers. That covers
 * what toolchains write for PLT entries, realigned stacks and signal frames.
 */
struct evaluation {
	struct register_rule stack[DEEPEST_EXPRESSION];
	size_t depth;
	unsigned pc;
	uint64_t address;
};

static struct register_rule based(uint64_t base, uint64_t offset)
{
	return (int64_t)offset == (int32_t)offset
		       ? (struct register_rule){.offset = (int32_t)offset, .base = (uint8_t)base}
		       : UNKNOWN;
}

static struct register_rule in_register(uint64_t number, uint64_t offset)
{
	return number < PROCESSOR_REGISTERS ? based(number, offset) : UNKNOWN;
}

static struct register_rule plus(struct register_rule rule, uint64_t offset)
{
	return rule.load ? UNKNOWN : based(rule.base, (uint64_t)rule.offset + offset);
}

static struct register_rule loaded(struct register_rule rule)
{
	return rule.load ? UNKNOWN : (struct register_rule){rule.offset, rule.base, true};
}

static struct register_rule combine(const struct evaluation *state, unsigned operation,
				    struct register_rule a, struct register_rule b)
{
	const uint64_t right = (uint64_t)b.offset;

	if (b.base != BASE_CONSTANT || a.load || b.load)
		return UNKNOWN;
	if (operation == DW_OP_plus)
		return plus(a, right);
	/* Loading leaves the low bits of an address alone, and a PLT asks only for those. */
	if (operation == DW_OP_and && a.base == state->pc)
		return based(BASE_CONSTANT, (state->address + (uint64_t)a.offset) & right);
	if (operation == DW_OP_ge && a.base == BASE_CONSTANT)
		return based(BASE_CONSTANT, a.offset >= b.offset);
	if (operation == DW_OP_shl && a.base == BASE_CONSTANT && right < 32)
		return based(BASE_CONSTANT, (uint64_t)a.offset << right);
	return UNKNOWN;
}

static struct register_rule pop(struct evaluation *state)
{
	return state->depth ? state->stack[--state->depth] : UNKNOWN;
}

static struct register_rule apply(struct evaluation *state, const Dwarf_Op *op)
{
	if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
		return based(BASE_CONSTANT, (uint64_t)op->atom - DW_OP_lit0);
	if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
		return in_register((uint64_t)op->atom - DW_OP_breg0, op->number);
	if (op->atom == DW_OP_bregx)
		return in_register(op->number, op->number2);
	if (op->atom == DW_OP_call_frame_cfa)
		return based(BASE_CFA, 0);

	const struct register_rule top = pop(state);

	if (op->atom == DW_OP_stack_value)
		return top;
	if (op->atom == DW_OP_plus_uconst)
		return plus(top, op->number);
	if (op->atom == DW_OP_deref)
		return loaded(top);
	return combine(state, op->atom, pop(state), top);
}

static struct register_rule evaluate(struct evaluation *state, const Dwarf_Op *ops, size_t count)
{
	state->depth = 0;
	for (size_t i = 0; i < count; i++) {
		const struct register_rule result = apply(state, &ops[i]);

		if (result.base == BASE_UNKNOWN || state->depth == DEEPEST_EXPRESSION)
			return UNKNOWN;
		state->stack[state->depth++] = result;
	}

	const struct register_rule result = pop(state);

	return result.base == BASE_CONSTANT ? UNKNOWN : result;
}

/* unsaved is the result where the frame says nothing, or that the register is undefined. */
static struct register_rule saved_register(struct evaluation *state, Dwarf_Frame *frame, int number,
					   struct register_rule unsaved)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	if (dwarf_frame_register(frame, number, room, &ops, &count) != 0)
		return UNKNOWN;
	if (!count)
		return ops ? unsaved : in_register((uint64_t)number, 0);
	if (count == 1 && ops->atom == DW_OP_regx)
		return in_register(ops->number, 0);

	const struct register_rule result = evaluate(state, ops, count);

	return ops[count - 1].atom == DW_OP_stack_value ? result : loaded(result);
}

static bool read_rule(Dwarf_CFI *table, const struct processor *processor, uint64_t address,
		      struct cfi_rule *rule)
{
	struct evaluation state = {.pc = processor->pc, .address = address};
	Dwarf_Frame *frame;
	Dwarf_Op *ops;
	size_t count;

	if (!table || dwarf_cfi_addrframe(table, address, &frame) != 0)
		return false;

	const int column = dwarf_frame_info(frame, NULL, NULL, &rule->signal);

	rule->cfa =
		dwarf_frame_cfa(frame, &ops, &count) == 0 ? evaluate(&state, ops, count) : UNKNOWN;
	rule->return_address = saved_register(&state, frame, column, UNKNOWN);
	/* libdw does not know that x86-64 preserves rbx. */
	for (size_t i = 0; i < PROCESSOR_FRAME_BASES; i++)
		rule->bases[i] = saved_register(&state, frame, processor->bases[i],
						in_register(processor->bases[i], 0));
	free(frame);
	return true;
}

/* libdw decompresses every debug section in place, so it gets a handle of its own. */
static void open_debug_frame(struct cfi *cfi, const char *path)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	GElf_Shdr header;

	if (fd < 0)
		return;
	cfi->debug_file = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	if (cfi->debug_file && elf_cntl(cfi->debug_file, ELF_C_FDREAD) == 0 &&
	    binary_section(&(struct binary){.elf = cfi->debug_file}, ".debug_frame", &header))
		cfi->debug = dwarf_begin_elf(cfi->debug_file, DWARF_C_READ, NULL);
	close(fd);
}

struct cfi_rule cfi_rule_of_frame_pointer(const struct processor *processor)
{
	const uint8_t pointer = processor->bases[0];

	return (struct cfi_rule){
		.cfa = {16, pointer, false},
		.return_address = {8, pointer, true},
		.bases = {{0, pointer, true}, UNKNOWN},
	};
}

/* The rule just after a call, before anything is pushed. */
static struct cfi_rule cfi_rule_of_entry(const struct processor *processor)
{
	const bool pushed = processor->link == PROCESSOR_REGISTERS;

	return (struct cfi_rule){
		.cfa = {pushed ? 8 : 0, processor->sp, false},
		.return_address = {0, pushed ? processor->sp : processor->link, pushed},
		.bases = {{.base = processor->bases[0]}, {.base = processor->bases[1]}},
	};
}

/* lld writes no tables for its PLT. */
static bool is_in_plt(const struct binary *binary, uint64_t address)
{
	static const char *const names[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
	GElf_Shdr header;

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (binary_section(binary, names[i], &header) &&
		    address - header.sh_addr < header.sh_size)
			return true;
	return false;
}

struct cfi_rule cfi_rule_at(struct cfi *cfi, const struct binary *binary,
			    const struct processor *processor, uint64_t address)
{
	struct cfi_rule rule = {0};

	if (!cfi->tried_eh_frame)
		cfi->eh_frame = dwarf_getcfi_elf(binary->elf);
	cfi->tried_eh_frame = true;
	if (read_rule(cfi->eh_frame, processor, address, &rule))
		return rule;
	if (!cfi->tried_debug_frame)
		open_debug_frame(cfi, binary->debug_path ? binary->debug_path : binary->path);
	cfi->tried_debug_frame = true;
	if (cfi->debug && read_rule(dwarf_getcfi(cfi->debug), processor, address, &rule))
		return rule;

	const struct symbol *function = binary_function_at(binary, address);
	const bool frameless = function ? function->address == address : is_in_plt(binary, address);

	return frameless ? cfi_rule_of_entry(processor) : cfi_rule_of_frame_pointer(processor);
}

void cfi_release(struct cfi *cfi)
{
	dwarf_cfi_end(cfi->eh_frame);
	dwarf_end(cfi->debug);
	elf_end(cfi->debug_file);
	*cfi = (struct cfi){0};
}
