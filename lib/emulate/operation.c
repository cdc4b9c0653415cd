#include "emulate/operation.h"

#include "base/alloc.h"

static bool convert_register(struct operand *operand, ZydisRegister name)
{
	const ZydisRegister whole =
		ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);

	operand->size = (uint8_t)(ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, name) / 8);
	operand->kind = name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH ? OPERAND_HIGH_BYTE
									       : OPERAND_GENERAL;
	if (ZydisRegisterGetClass(name) == ZYDIS_REGCLASS_MASK) {
		operand->number = (uint8_t)(GENERAL_MASKS + name - ZYDIS_REGISTER_K0);
		return true;
	}
	operand->number = (uint8_t)ZydisRegisterGetId(whole);
	if (ZydisRegisterGetClass(whole) == ZYDIS_REGCLASS_ZMM)
		operand->kind = OPERAND_VECTOR;
	return operand->kind == OPERAND_VECTOR ||
	       ZydisRegisterGetClass(whole) == ZYDIS_REGCLASS_GPR64;
}

static bool convert_address_part(uint8_t *number, ZydisRegister name)
{
	const bool absent = name == ZYDIS_REGISTER_NONE || name == ZYDIS_REGISTER_RIP;

	*number = absent ? GENERAL_ZERO : (uint8_t)ZydisRegisterGetId(name);
	return absent || ZydisRegisterGetClass(name) == ZYDIS_REGCLASS_GPR64;
}

/* next is the address of the following instruction. */
static bool convert_operand(struct operand *operand, const ZydisDecodedOperand *given,
			    uint64_t next)
{
	*operand = (struct operand){.size = (uint8_t)(given->size / 8)};
	switch (given->type) {
	case ZYDIS_OPERAND_TYPE_REGISTER:
		return convert_register(operand, given->reg.value);
	case ZYDIS_OPERAND_TYPE_IMMEDIATE:
		operand->value = given->imm.value.u + (given->imm.is_relative ? next : 0);
		return true;
	case ZYDIS_OPERAND_TYPE_MEMORY:
		operand->kind = OPERAND_MEMORY;
		operand->value = (uint64_t)given->mem.disp.value +
				 (given->mem.base == ZYDIS_REGISTER_RIP ? next : 0);
		operand->scale = given->mem.scale;
		operand->segment =
			given->mem.segment == ZYDIS_REGISTER_FS ? GENERAL_FS_BASE : GENERAL_ZERO;
		return given->mem.segment != ZYDIS_REGISTER_GS && given->size <= 8 * VECTOR_BYTES &&
		       convert_address_part(&operand->number, given->mem.base) &&
		       convert_address_part(&operand->index, given->mem.index);
	default:
		return false;
	}
}

static ZydisMnemonic general_mnemonic(const ZydisDecodedInstruction *instruction)
{
	const unsigned row = instruction->opcode & 0xf0;

	switch (instruction->meta.category) {
	case ZYDIS_CATEGORY_COND_BR:
		return row == 0x70 || row == 0x80 ? ZYDIS_MNEMONIC_JZ : ZYDIS_MNEMONIC_INVALID;
	case ZYDIS_CATEGORY_CMOV:
		return ZYDIS_MNEMONIC_CMOVZ;
	case ZYDIS_CATEGORY_SETCC:
		return ZYDIS_MNEMONIC_SETZ;
	case ZYDIS_CATEGORY_PREFETCH:
		return ZYDIS_MNEMONIC_NOP;
	case ZYDIS_CATEGORY_STRINGOP:
		/* A move of any width; one of them shares its name with an SSE instruction. */
		return (instruction->opcode & 0xfe) == 0xa4   ? ZYDIS_MNEMONIC_MOVSB
		       : (instruction->opcode & 0xfe) == 0xaa ? ZYDIS_MNEMONIC_STOSB
							      : ZYDIS_MNEMONIC_INVALID;
	default:
		return instruction->mnemonic;
	}
}

bool operation_decode(struct operation *operation, size_t available)
{
	ZydisDecodedOperand given[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecodedInstruction instruction;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, operation->bytes, available,
						 &instruction, given)) ||
	    (instruction.avx.broadcast.mode && !instruction.avx.broadcast.is_static))
		return false;
	operation->mnemonic = (uint16_t)general_mnemonic(&instruction);
	operation->length = instruction.length;
	operation->condition = instruction.opcode & 0xf;
	operation->count = operation->mask = 0;
	operation->zeroes_masked = instruction.avx.mask.mode == ZYDIS_MASK_MODE_ZEROING;
	operation->clears_upper = instruction.encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY;
	operation->repeats = instruction.attributes & ZYDIS_ATTRIB_HAS_REP;
	/* The operands of a string instruction are hidden ones. */
	operation->operands[0] = (struct operand){.size = instruction.operand_width / 8};
	for (size_t i = 0; i < instruction.operand_count_visible; i++) {
		if (given[i].encoding == ZYDIS_OPERAND_ENCODING_MASK)
			operation->mask = (uint8_t)(given[i].reg.value - ZYDIS_REGISTER_K0);
		else if (operation->count == COUNT_OF(operation->operands) ||
			 !convert_operand(&operation->operands[operation->count++], &given[i],
					  operation->address + instruction.length))
			return false;
	}
	return true;
}
