/* An instruction as the emulator keeps it, and access to its operands. */
#ifndef EMULATE_OPERATION_H
#define EMULATE_OPERATION_H

#include <Zydis/Zydis.h>

#include "emulate/emulator.h"

enum operand_kind {
	OPERAND_IMMEDIATE,
	OPERAND_GENERAL,
	OPERAND_HIGH_BYTE,
	OPERAND_VECTOR,
	OPERAND_MEMORY,
};

struct operand {
	uint64_t value; /* an immediate, a branch's target, or a displacement */
	uint8_t kind;	/* enum operand_kind */
	uint8_t size;	/* in bytes */
	uint8_t number; /* of the register, which for memory is the base */
	uint8_t index, scale, segment;
};

struct operation {
	uint64_t address;
	uint32_t run; /* the last in which the code was found unchanged */
	/* A ZydisMnemonic; the kinds of conditional jump, move and set each have that for zero. */
	uint16_t mnemonic;
	uint8_t length, condition;
	uint8_t count; /* of operands */
	uint8_t mask;  /* the register that selects lanes, or 0 */
	bool zeroes_masked, clears_upper, repeats;
	unsigned char bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
	struct operand operands[4];
};

/* From its address and bytes. False if the emulator cannot represent it. */
bool operation_decode(struct operation *operation, size_t available);

/* These two are false for an instruction that they do not know, or that would fault. */
bool execute_integer(struct emulator *emulator, const struct operation *operation);
bool execute_vector(struct emulator *emulator, const struct operation *operation);

static inline uint64_t truncated(uint64_t value, unsigned size)
{
	return size >= 8 ? value : value & ((UINT64_C(1) << 8 * size) - 1);
}

static inline int64_t as_signed(uint64_t value, unsigned size)
{
	return (int64_t)(value << (64 - 8 * size)) >> (64 - 8 * size);
}

static inline uint64_t operand_address(const struct emulator *emulator,
				       const struct operand *operand)
{
	const uint64_t *general = emulator->thread.general;

	return general[operand->segment] + general[operand->number] +
	       general[operand->index] * operand->scale + operand->value;
}

/* For any operand of up to eight bytes but a vector register. */
static inline uint64_t operand_read(struct emulator *emulator, const struct operand *operand)
{
	uint64_t value = 0;

	if (operand->kind == OPERAND_GENERAL)
		return truncated(emulator->thread.general[operand->number], operand->size);
	if (operand->kind == OPERAND_IMMEDIATE)
		return operand->value;
	if (operand->kind == OPERAND_HIGH_BYTE)
		return emulator->thread.general[operand->number] >> 8 & 0xff;
	snapshot_load(&emulator->memory, operand_address(emulator, operand), &value,
		      operand->size < 8 ? operand->size : 8);
	return value;
}

/* A write of four bytes clears the rest of a register, and a smaller one keeps it. */
static inline void general_write(struct emulator *emulator, unsigned number, unsigned size,
				 uint64_t value)
{
	uint64_t *general = &emulator->thread.general[number];

	*general = truncated(value, size) | (size < 4 ? *general ^ truncated(*general, size) : 0);
}

static inline void operand_write(struct emulator *emulator, const struct operand *operand,
				 uint64_t value)
{
	if (operand->kind == OPERAND_GENERAL)
		general_write(emulator, operand->number, operand->size, value);
	else if (operand->kind == OPERAND_HIGH_BYTE)
		general_write(emulator, operand->number, 2,
			      value << 8 | (emulator->thread.general[operand->number] & 0xff));
	else
		snapshot_store(&emulator->memory, operand_address(emulator, operand), &value,
			       operand->size < 8 ? operand->size : 8);
}

#endif
