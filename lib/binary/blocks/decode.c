#include "binary/blocks/decode.h"

#include <Zydis/Zydis.h>

static bool is_rip_relative(const ZydisDecodedInstruction *instruction)
{
	return instruction->attributes & ZYDIS_ATTRIB_HAS_MODRM &&
	       instruction->raw.modrm.mod == 0 && instruction->raw.modrm.rm == 5;
}

static enum transfer transfer_of(const ZydisDecodedInstruction *instruction)
{
	const bool direct = instruction->raw.imm[0].is_relative;

	switch (instruction->mnemonic) {
	case ZYDIS_MNEMONIC_JMP:
		return direct			      ? TRANSFER_JUMP
		       : is_rip_relative(instruction) ? TRANSFER_END
						      : TRANSFER_INDIRECT_JUMP;
	case ZYDIS_MNEMONIC_CALL:
	case ZYDIS_MNEMONIC_INT:
	case ZYDIS_MNEMONIC_INT1:
	case ZYDIS_MNEMONIC_INT3:
	case ZYDIS_MNEMONIC_SYSCALL:
		return TRANSFER_CALL;
	case ZYDIS_MNEMONIC_HLT:
	case ZYDIS_MNEMONIC_IRETD:
	case ZYDIS_MNEMONIC_IRETQ:
	case ZYDIS_MNEMONIC_RET:
	case ZYDIS_MNEMONIC_UD0:
	case ZYDIS_MNEMONIC_UD1:
	case ZYDIS_MNEMONIC_UD2:
		return TRANSFER_END;
	default:
		return direct ? TRANSFER_CONDITIONAL : TRANSFER_NONE;
	}
}

/* Text that is taken for code is full of port instructions, and zeros are add %al,(%rax). */
static bool is_data(const ZydisDecodedInstruction *instruction, const unsigned char *bytes)
{
	return instruction->meta.category == ZYDIS_CATEGORY_IO ||
	       instruction->meta.category == ZYDIS_CATEGORY_IOSTRINGOP || (!bytes[0] && !bytes[1]);
}

/* Code that is not position-independent has addresses in displacements and immediates. */
static uint64_t absolute_reference(const ZydisDecodedInstruction *instruction)
{
	if (instruction->mnemonic == ZYDIS_MNEMONIC_MOV && instruction->raw.imm[0].size >= 32)
		return instruction->raw.imm[0].value.u;
	return instruction->raw.disp.size >= 32 ? (uint64_t)instruction->raw.disp.value : 0;
}

bool decode_instruction(const struct binary *binary, struct code code, size_t offset,
			struct decoded *decoded)
{
	ZydisDecodedInstruction instruction;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
	if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, code.bytes + offset,
							code.length - offset, &instruction)) ||
	    is_data(&instruction, code.bytes + offset))
		return false;

	const uint64_t next = code.address + offset + instruction.length;

	*decoded = (struct decoded){
		.length = instruction.length,
		.transfer = transfer_of(&instruction),
		.is_padding = instruction.mnemonic == ZYDIS_MNEMONIC_NOP ||
			      instruction.mnemonic == ZYDIS_MNEMONIC_INT3,
	};
	if (instruction.raw.imm[0].is_relative) {
		decoded->target = next + instruction.raw.imm[0].value.u;
	} else if (is_rip_relative(&instruction)) {
		decoded->reference = next + (uint64_t)instruction.raw.disp.value;
		decoded->accesses = instruction.mnemonic != ZYDIS_MNEMONIC_LEA;
	} else if (binary->header.e_type == ET_EXEC) {
		decoded->reference = absolute_reference(&instruction);
	}
	return true;
}
