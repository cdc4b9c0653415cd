/* The instructions on general and mask registers. Flags that nothing may rely on are left out. */
#include <sys/param.h>

#include "emulate/operation.h"

#define IS(name) ZYDIS_MNEMONIC_##name

enum {
	X87_DEFAULT_CONTROL = 0x37f
};

static bool holds(const struct flags *flags, unsigned condition)
{
	const bool less = flags->sign != flags->overflow;
	const bool tests[] = {
		flags->overflow, flags->carry,	flags->zero, flags->carry || flags->zero,
		flags->sign,	 flags->parity, less,	     less || flags->zero};

	return tests[condition / 2] != condition % 2;
}

static uint64_t set_flags(struct flags *flags, uint64_t result, unsigned size, bool carry,
			  bool overflow)
{
	result = truncated(result, size);
	*flags = (struct flags){carry, !__builtin_parity(result & 0xff), !result,
				as_signed(result, size) < 0, overflow};
	return result;
}

static uint64_t logical(struct flags *flags, uint64_t result, unsigned size)
{
	return set_flags(flags, result, size, false, false);
}

static uint64_t add(struct flags *flags, uint64_t a, uint64_t b, bool carry, unsigned size)
{
	const uint64_t sum = a + b + carry;

	return set_flags(flags, sum, size, as_signed((a & b) | ((a | b) & ~sum), size) < 0,
			 as_signed((a ^ sum) & (b ^ sum), size) < 0);
}

static uint64_t subtract(struct flags *flags, uint64_t a, uint64_t b, bool borrow, unsigned size)
{
	const uint64_t difference = add(flags, a, ~b, !borrow, size);

	flags->carry = !flags->carry;
	return difference;
}

static uint64_t shift(struct flags *flags, ZydisMnemonic kind, uint64_t value, uint64_t distance,
		      unsigned size)
{
	const unsigned bits = 8 * size, count = (unsigned)distance & (size == 8 ? 63 : 31),
		       turn = count % bits;
	uint64_t result;

	if (!count)
		return value;
	switch (kind) {
	case IS(SHL):
	case IS(SHLX):
		return set_flags(flags, value << count, size,
				 as_signed(value << (count - 1), size) < 0, false);
	case IS(SHR):
	case IS(SHRX):
		return set_flags(flags, value >> count, size, value >> (count - 1) & 1, false);
	case IS(SAR):
	case IS(SARX):
		return set_flags(flags, (uint64_t)(as_signed(value, size) >> count), size,
				 as_signed(value, size) >> (count - 1) & 1, false);
	case IS(ROL):
		result = value << turn | value >> (bits - turn) % bits;
		flags->carry = result & 1;
		return result;
	default:
		result = value >> turn | value << (bits - turn) % bits;
		flags->carry = as_signed(result, size) < 0;
		return result;
	}
}

/* Returns the upper half of the product, and sets the flags by whether that is needed. */
static uint64_t multiply_high(struct flags *flags, uint64_t a, uint64_t b, unsigned size,
			      bool is_signed)
{
	a = is_signed ? (uint64_t)as_signed(a, size) : a;
	b = is_signed ? (uint64_t)as_signed(b, size) : b;

	const uint64_t a_low = (uint32_t)a, b_low = (uint32_t)b;
	const uint64_t middle = (a >> 32) * b_low + (a_low * b_low >> 32);
	uint64_t high = (a >> 32) * (b >> 32) + (middle >> 32) +
			((a_low * (b >> 32) + (uint32_t)middle) >> 32);

	if (is_signed)
		high -= ((int64_t)a < 0 ? b : 0) + ((int64_t)b < 0 ? a : 0);
	high = truncated(size == 8 ? high : a * b >> 8 * size, size);
	flags->carry = flags->overflow =
		as_signed(high, size) != -(is_signed && as_signed(a * b, size) < 0);
	return high;
}

static void write_pair(struct emulator *emulator, unsigned size, uint64_t low, uint64_t high)
{
	if (size == 1) {
		general_write(emulator, GENERAL_AX, 2, high << 8 | (low & 0xff));
	} else {
		general_write(emulator, GENERAL_AX, size, low);
		general_write(emulator, GENERAL_DX, size, high);
	}
}

/* Compilers divide only what fits in one register. */
static bool divide(struct emulator *emulator, uint64_t divisor, unsigned size, bool is_signed)
{
	const uint64_t *general = emulator->thread.general,
		       low = truncated(general[GENERAL_AX], size);
	const int64_t high =
		as_signed(size == 1 ? general[GENERAL_AX] >> 8 : general[GENERAL_DX], size);
	const int64_t a = as_signed(low, size), b = as_signed(divisor, size);

	if (!divisor || high != -(is_signed && a < 0) || (is_signed && a == INT64_MIN && b == -1))
		return false;
	write_pair(emulator, size, is_signed ? (uint64_t)(a / b) : low / divisor,
		   is_signed ? (uint64_t)(a % b) : low % divisor);
	return true;
}

static void push(struct emulator *emulator, uint64_t value)
{
	snapshot_store(&emulator->memory, emulator->thread.general[GENERAL_SP] -= sizeof value,
		       &value, sizeof value);
}

static uint64_t pop(struct emulator *emulator)
{
	uint64_t value = 0;

	snapshot_load(&emulator->memory, emulator->thread.general[GENERAL_SP], &value,
		      sizeof value);
	emulator->thread.general[GENERAL_SP] += sizeof value;
	return value;
}

/*
 * Always upwards: the direction flag is clear wherever compiled code runs. Each part takes a step,
 * so that a loop of long copies cannot keep the thread waiting.
 */
static bool fill_or_copy(struct emulator *emulator, const struct operation *operation)
{
	uint64_t *general = emulator->thread.general, once = 1;
	uint64_t *left = operation->repeats ? &general[GENERAL_CX] : &once;
	const bool copies = operation->mnemonic == IS(MOVSB);
	const size_t size = operation->operands[0].size;
	unsigned char part[256];
	const bool overlaps = copies && general[GENERAL_DI] - general[GENERAL_SI] < sizeof part;

	for (size_t i = 0; i < sizeof part; i++)
		part[i] = (unsigned char)(general[GENERAL_AX] >> i % size * 8);
	for (; *left && emulator->steps_left && !emulator->memory.failed; emulator->steps_left--) {
		const size_t length =
			size * (overlaps ? 1 : (size_t)MIN(*left, sizeof part / size));

		if (copies) {
			snapshot_load(&emulator->memory, general[GENERAL_SI], part, length);
			general[GENERAL_SI] += length;
		}
		snapshot_store(&emulator->memory, general[GENERAL_DI], part, length);
		general[GENERAL_DI] += length;
		*left -= length / size;
	}
	return !*left;
}

/* The instructions that need more than the values of their operands. */
static bool execute_special(struct emulator *emulator, const struct operation *operation)
{
	struct emulated_thread *thread = &emulator->thread;
	const struct operand *first = &operation->operands[0];
	uint64_t *general = thread->general, target;

	switch (operation->mnemonic) {
	case IS(JZ):
		if (holds(&thread->flags, operation->condition))
			thread->pc = first->value;
		return true;
	case IS(JMP):
	case IS(CALL):
		target = operand_read(emulator, first);
		if (operation->mnemonic == IS(CALL))
			push(emulator, thread->pc);
		thread->pc = target;
		return true;
	case IS(RET):
		thread->pc = pop(emulator);
		return !operation->count;
	case IS(PUSH):
		push(emulator, operand_read(emulator, first));
		return true;
	case IS(POP):
		operand_write(emulator, first, pop(emulator));
		return true;
	case IS(LEAVE):
		general[GENERAL_SP] = general[GENERAL_BP];
		general[GENERAL_BP] = pop(emulator);
		return true;
	case IS(LEA):
		operand_write(emulator, first, operand_address(emulator, first + 1));
		return true;
	case IS(MOV):
	case IS(MOVZX):
	case IS(MOVNTI):
	case IS(KMOVQ):
		operand_write(emulator, first, operand_read(emulator, first + 1));
		return true;
	case IS(SETZ):
		operand_write(emulator, first, holds(&thread->flags, operation->condition));
		return true;
	case IS(CWDE):
		general_write(emulator, GENERAL_AX, 4, (uint64_t)as_signed(general[GENERAL_AX], 2));
		return true;
	case IS(CDQE):
		general[GENERAL_AX] = (uint64_t)as_signed(general[GENERAL_AX], 4);
		return true;
	case IS(CDQ):
	case IS(CQO):
		general_write(emulator, GENERAL_DX, first->size,
			      as_signed(general[GENERAL_AX], first->size) < 0 ? UINT64_MAX : 0);
		return true;
	case IS(MOVSB):
	case IS(STOSB):
		return fill_or_copy(emulator, operation);
	case IS(FNSTCW):
		operand_write(emulator, first, X87_DEFAULT_CONTROL);
		return true;
	case IS(FLDCW):
	case IS(NOP):
	case IS(ENDBR64):
	case IS(PAUSE):
	case IS(LFENCE):
	case IS(MFENCE):
	case IS(SFENCE):
	case IS(VZEROUPPER):
		return true;
	default:
		return false;
	}
}

static uint64_t count_zeros(struct flags *flags, ZydisMnemonic kind, uint64_t old, uint64_t value,
			    unsigned size)
{
	const unsigned bits = 8 * size;
	const unsigned below = value ? (unsigned)__builtin_ctzll(value) : bits;
	const unsigned width = value ? 64 - (unsigned)__builtin_clzll(value) : 0;

	if (kind == IS(TZCNT) || kind == IS(LZCNT))
		return set_flags(flags, kind == IS(TZCNT) ? below : bits - width, size, !value,
				 false);
	flags->zero = !value;
	return !value ? old : kind == IS(BSF) ? below : width - 1;
}

/*
 * The instructions that only compute their first operand. a and b are the last two operands, or
 * both the only one, so a is the old value unless there are three.
 */
static bool compute(struct flags *flags, const struct operation *operation, uint64_t a, uint64_t b,
		    uint64_t *result)
{
	const ZydisMnemonic kind = operation->mnemonic;
	const unsigned size = operation->operands[0].size;
	const uint64_t bit = UINT64_C(1) << b % (8 * size);
	const bool carry = flags->carry;

	switch (kind) {
	case IS(ADD):
	case IS(ADC):
		*result = add(flags, a, b, kind == IS(ADC) && carry, size);
		break;
	case IS(SUB):
	case IS(SBB):
		*result = subtract(flags, a, b, kind == IS(SBB) && carry, size);
		break;
	case IS(INC):
	case IS(DEC):
		*result = add(flags, a, kind == IS(INC) ? 1 : UINT64_MAX, false, size);
		flags->carry = carry;
		break;
	case IS(NEG):
		*result = subtract(flags, 0, a, false, size);
		break;
	case IS(AND):
	case IS(ANDN):
		*result = logical(flags, (kind == IS(AND) ? a : ~a) & b, size);
		break;
	case IS(OR):
	case IS(XOR):
		*result = logical(flags, kind == IS(OR) ? a | b : a ^ b, size);
		break;
	case IS(NOT):
		*result = ~a;
		break;
	case IS(MOVSX):
	case IS(MOVSXD):
		*result = (uint64_t)as_signed(b, operation->operands[1].size);
		break;
	case IS(CMOVZ):
		*result = holds(flags, operation->condition) ? b : a;
		break;
	case IS(SHL):
	case IS(SHR):
	case IS(SAR):
	case IS(ROL):
	case IS(ROR):
		*result = shift(flags, kind, a, b, size);
		break;
	case IS(SHLX):
	case IS(SHRX):
	case IS(SARX):
	case IS(RORX):
		*result = shift(&(struct flags){0}, kind, a, b, size);
		break;
	case IS(IMUL):
		multiply_high(flags, a, b, size, true);
		*result = a * b;
		break;
	case IS(BT):
	case IS(BTS):
	case IS(BTR):
	case IS(BTC):
		flags->carry = a & bit;
		*result = kind == IS(BTS)   ? a | bit
			  : kind == IS(BTR) ? a & ~bit
			  : kind == IS(BTC) ? a ^ bit
					    : a;
		/* In memory the bit may lie beyond the operand. */
		return operation->operands[0].kind != OPERAND_MEMORY || b < 8 * size;
	case IS(BSF):
	case IS(BSR):
	case IS(TZCNT):
	case IS(LZCNT):
		*result = count_zeros(flags, kind, a, b, size);
		break;
	case IS(POPCNT):
		*result = logical(flags, (uint64_t)__builtin_popcountll(b), size);
		break;
	case IS(BSWAP):
	case IS(MOVBE):
		*result = __builtin_bswap64(b) >> (64 - 8 * size);
		break;
	case IS(BZHI):
		*result = set_flags(flags, (b & 0xff) < 8 * size ? a & (bit - 1) : a, size,
				    (b & 0xff) >= 8 * size, false);
		break;
	case IS(BLSR):
	case IS(BLSMSK):
		*result = set_flags(flags, kind == IS(BLSR) ? b & (b - 1) : b ^ (b - 1), size, !b,
				    false);
		break;
	case IS(KMOVD):
		*result = (uint32_t)b;
		break;
	case IS(KORD):
	case IS(KXNORD):
		*result = (uint32_t)(kind == IS(KORD) ? a | b : ~(a ^ b));
		break;
	case IS(KUNPCKDQ):
		*result = a << 32 | (uint32_t)b;
		break;
	default:
		return false;
	}
	return true;
}

bool execute_integer(struct emulator *emulator, const struct operation *operation)
{
	if (execute_special(emulator, operation))
		return true;
	if (!operation->count)
		return false;

	const ZydisMnemonic kind = operation->mnemonic;
	const struct operand *first = operation->operands, *last = first + operation->count - 1;
	const struct operand *before = last - (last > first);
	struct flags *flags = &emulator->thread.flags;
	const unsigned size = first->size;
	uint64_t result;

	if (first->kind == OPERAND_VECTOR || before->kind == OPERAND_VECTOR ||
	    last->kind == OPERAND_VECTOR || !size || size > 8)
		return false;

	const uint64_t a = operand_read(emulator, before), b = operand_read(emulator, last);
	const uint64_t accumulator = truncated(emulator->thread.general[GENERAL_AX], size);

	if (kind == IS(CMP)) {
		subtract(flags, a, b, false, size);
	} else if (kind == IS(TEST)) {
		logical(flags, a & b, size);
	} else if (kind == IS(MUL) || (kind == IS(IMUL) && first == last)) {
		write_pair(emulator, size, accumulator * b,
			   multiply_high(flags, accumulator, b, size, kind == IS(IMUL)));
	} else if (kind == IS(MULX)) {
		const uint64_t factor = truncated(emulator->thread.general[GENERAL_DX], size);

		operand_write(emulator, before, factor * b);
		operand_write(emulator, first,
			      multiply_high(&(struct flags){0}, factor, b, size, false));
	} else if (compute(flags, operation, a, b, &result)) {
		operand_write(emulator, first, result);
	} else if (kind == IS(DIV) || kind == IS(IDIV)) {
		return divide(emulator, b, size, kind == IS(IDIV));
	} else if (kind == IS(XCHG) || kind == IS(XADD)) {
		operand_write(emulator, first,
			      kind == IS(XCHG) ? b : add(flags, a, b, false, size));
		operand_write(emulator, last, a);
	} else if (kind == IS(CMPXCHG)) {
		if (subtract(flags, accumulator, a, false, size))
			general_write(emulator, GENERAL_AX, size, a);
		else
			operand_write(emulator, first, b);
	} else if (kind == IS(KORTESTD) || kind == IS(KTESTD)) {
		set_flags(flags, kind == IS(KTESTD) ? a & b : a | b, 4,
			  !(uint32_t)(kind == IS(KTESTD) ? ~a & b : ~(a | b)), false);
	} else {
		return false;
	}
	return true;
}
