/* The instructions on vector registers, in their SSE, AVX and AVX-512 forms, a lane at a time. */
#include <math.h>
#include <string.h>

#include "emulate/operation.h"

enum lane_rule {
	LANE_UNKNOWN,
	LANE_COPY,
	LANE_FIRST_ONLY, /* the others become 0 */
	LANE_BROADCAST,
	LANE_HIGH_HALF, /* loads it or stores it */
	LANE_HIGH_TO_LOW,
	LANE_INSERT,
	LANE_UNPACK_LOW,
	LANE_UNPACK_HIGH,
	LANE_SHUFFLE,
	LANE_SHUFFLE_WORDS,
	LANE_SHUFFLE_PAIR,
	LANE_SHUFFLE_BYTES,
	LANE_AND,
	LANE_AND_NOT,
	LANE_OR,
	LANE_XOR,
	LANE_TERNARY,
	LANE_ADD,
	LANE_SUBTRACT,
	LANE_MINIMUM,
	LANE_EQUAL,
	LANE_GREATER,
	LANE_COMPARE,
	LANE_COMPARE_UNSIGNED,
	LANE_TEST,
	LANE_TEST_NOT,
	LANE_SIGN,
	/* The rest are on floating point. */
	REAL_ADD,
	REAL_SUBTRACT,
	REAL_MULTIPLY,
	REAL_DIVIDE,
	REAL_MINIMUM,
	REAL_MAXIMUM,
	REAL_ROOT,
	REAL_FROM_INTEGER,
	REAL_FROM_OTHER_WIDTH,
	REAL_TO_INTEGER,
	REAL_ORDER,
};

struct vector_rule {
	uint8_t rule; /* enum lane_rule */
	uint8_t size; /* of a lane, in bytes */
	bool scalar;  /* only the first lane is computed */
};

/* clang-format off */
#define ONLY(name, rule, size) [ZYDIS_MNEMONIC_##name] = {LANE_##rule, size, false}
#define BOTH(name, rule, size) ONLY(name, rule, size), ONLY(V##name, rule, size)
#define SCALAR(name, rule, size) \
	[ZYDIS_MNEMONIC_##name] = {rule, size, true}, [ZYDIS_MNEMONIC_V##name] = {rule, size, true}
#define PACKED(name, rule, size) \
	[ZYDIS_MNEMONIC_##name] = {rule, size, false}, [ZYDIS_MNEMONIC_V##name] = {rule, size, false}
#define REAL(name, rule) SCALAR(name##SS, REAL_##rule, 4), SCALAR(name##SD, REAL_##rule, 8), \
	PACKED(name##PS, REAL_##rule, 4), PACKED(name##PD, REAL_##rule, 8)
#define BITWISE(name, rule) BOTH(P##name, rule, 8), BOTH(name##PS, rule, 4), BOTH(name##PD, rule, 8), \
	ONLY(VP##name##D, rule, 4), ONLY(VP##name##Q, rule, 8)
#define WIDTHS(name, rule) \
	BOTH(name##B, rule, 1), BOTH(name##W, rule, 2), BOTH(name##D, rule, 4), BOTH(name##Q, rule, 8)

static const struct vector_rule rules[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
	BOTH(MOVAPS, COPY, 4), BOTH(MOVUPS, COPY, 4), BOTH(MOVAPD, COPY, 8), BOTH(MOVUPD, COPY, 8),
	BOTH(MOVDQA, COPY, 8), BOTH(MOVDQU, COPY, 8), BOTH(MOVNTDQ, COPY, 8),
	ONLY(VMOVDQU8, COPY, 1), ONLY(VMOVDQU32, COPY, 4), ONLY(VMOVDQU64, COPY, 8),
	ONLY(VMOVDQA32, COPY, 4), ONLY(VMOVDQA64, COPY, 8),
	BOTH(MOVD, FIRST_ONLY, 4), BOTH(MOVQ, FIRST_ONLY, 8),
	SCALAR(MOVSS, LANE_FIRST_ONLY, 4), SCALAR(MOVSD, LANE_FIRST_ONLY, 8),
	SCALAR(MOVLPS, LANE_COPY, 8), SCALAR(MOVLPD, LANE_COPY, 8),
	BOTH(MOVHPS, HIGH_HALF, 8), BOTH(MOVHPD, HIGH_HALF, 8), BOTH(MOVLHPS, HIGH_HALF, 8),
	SCALAR(MOVHLPS, LANE_HIGH_TO_LOW, 8), WIDTHS(PINSR, INSERT),
	ONLY(VPBROADCASTB, BROADCAST, 1), ONLY(VPBROADCASTD, BROADCAST, 4),
	ONLY(VPBROADCASTQ, BROADCAST, 8),
	BOTH(PUNPCKLBW, UNPACK_LOW, 1), BOTH(PUNPCKLWD, UNPACK_LOW, 2), BOTH(PUNPCKLDQ, UNPACK_LOW, 4),
	BOTH(PUNPCKLQDQ, UNPACK_LOW, 8), BOTH(UNPCKLPS, UNPACK_LOW, 4), BOTH(UNPCKLPD, UNPACK_LOW, 8),
	BOTH(PUNPCKHBW, UNPACK_HIGH, 1), BOTH(PUNPCKHWD, UNPACK_HIGH, 2), BOTH(PUNPCKHDQ, UNPACK_HIGH, 4),
	BOTH(PUNPCKHQDQ, UNPACK_HIGH, 8), BOTH(UNPCKHPS, UNPACK_HIGH, 4), BOTH(UNPCKHPD, UNPACK_HIGH, 8),
	BOTH(PSHUFD, SHUFFLE, 4), BOTH(PSHUFLW, SHUFFLE_WORDS, 2), BOTH(PSHUFB, SHUFFLE_BYTES, 1),
	BOTH(SHUFPS, SHUFFLE_PAIR, 4), BOTH(SHUFPD, SHUFFLE_PAIR, 8),
	BITWISE(AND, AND), BITWISE(ANDN, AND_NOT), BITWISE(OR, OR), BITWISE(XOR, XOR),
	ONLY(VPTERNLOGD, TERNARY, 4), ONLY(VPTERNLOGQ, TERNARY, 8),
	WIDTHS(PADD, ADD), WIDTHS(PSUB, SUBTRACT), WIDTHS(PCMPEQ, EQUAL), WIDTHS(PCMPGT, GREATER),
	BOTH(PMINUB, MINIMUM, 1), BOTH(PMINUD, MINIMUM, 4),
	ONLY(VPCMPB, COMPARE, 1), ONLY(VPCMPD, COMPARE, 4), ONLY(VPCMPUB, COMPARE_UNSIGNED, 1),
	ONLY(VPTESTMB, TEST, 1), ONLY(VPTESTMD, TEST, 4),
	ONLY(VPTESTNMB, TEST_NOT, 1), ONLY(VPTESTNMD, TEST_NOT, 4),
	BOTH(PMOVMSKB, SIGN, 1), BOTH(MOVMSKPS, SIGN, 4), BOTH(MOVMSKPD, SIGN, 8),
	REAL(ADD, ADD), REAL(SUB, SUBTRACT), REAL(MUL, MULTIPLY), REAL(DIV, DIVIDE),
	REAL(MIN, MINIMUM), REAL(MAX, MAXIMUM), REAL(SQRT, ROOT),
	SCALAR(CVTSI2SS, REAL_FROM_INTEGER, 4), SCALAR(CVTSI2SD, REAL_FROM_INTEGER, 8),
	SCALAR(CVTSD2SS, REAL_FROM_OTHER_WIDTH, 4), SCALAR(CVTSS2SD, REAL_FROM_OTHER_WIDTH, 8),
	SCALAR(CVTTSS2SI, REAL_TO_INTEGER, 4), SCALAR(CVTTSD2SI, REAL_TO_INTEGER, 8),
	SCALAR(COMISS, REAL_ORDER, 4), SCALAR(COMISD, REAL_ORDER, 8),
	SCALAR(UCOMISS, REAL_ORDER, 4), SCALAR(UCOMISD, REAL_ORDER, 8),
};
/* clang-format on */

/* a and b are the last two operands before any immediate, so in SSE a is the destination. */
struct inputs {
	struct vector old, a, b;
	uint8_t immediate;
	unsigned size, b_size;
	bool stores;
};

static uint64_t lane(const struct vector *vector, unsigned position, unsigned size)
{
	uint64_t value = 0;

	for (unsigned i = size; i--;)
		value = value << 8 | vector->bytes[position * size + i];
	return value;
}

static void set_lane(struct vector *vector, unsigned position, unsigned size, uint64_t value)
{
	for (unsigned i = 0; i < size; i++)
		vector->bytes[position * size + i] = (unsigned char)(value >> 8 * i);
}

static double real_of(uint64_t bits, unsigned size)
{
	float narrow;
	double wide;

	memcpy(&narrow, &bits, sizeof narrow);
	memcpy(&wide, &bits, sizeof wide);
	return size == sizeof narrow ? narrow : wide;
}

static uint64_t bits_of(double wide, unsigned size)
{
	const float narrow = (float)wide;
	uint64_t bits = 0;

	memcpy(&bits, size == sizeof narrow ? (const void *)&narrow : &wide, size);
	return bits;
}

static double real_lane(enum lane_rule rule, const struct inputs *in, unsigned i)
{
	const double a = real_of(lane(&in->a, i, in->size), in->size);
	const double b = real_of(lane(&in->b, i, in->size), in->size);

	switch (rule) {
	case REAL_ADD:
		return a + b;
	case REAL_SUBTRACT:
		return a - b;
	case REAL_MULTIPLY:
		return a * b;
	case REAL_DIVIDE:
		return a / b;
	case REAL_MINIMUM:
		return a < b ? a : b;
	case REAL_MAXIMUM:
		return a > b ? a : b;
	case REAL_ROOT:
		return sqrt(b);
	case REAL_FROM_INTEGER:
		return (double)as_signed(lane(&in->b, 0, 8), in->b_size);
	default:
		return real_of(lane(&in->b, 0, 8), in->size == 4 ? 8 : 4);
	}
}

/* Shuffles work within each group of sixteen bytes. */
static uint64_t moved_lane(enum lane_rule rule, const struct inputs *in, unsigned i)
{
	const unsigned size = in->size, group = 16 / size, within = i % group, start = i - within;
	const unsigned chosen =
		in->immediate >> (size == 8 ? i : within % 4 * 2) & (size == 8 ? 1 : 3);

	switch (rule) {
	case LANE_FIRST_ONLY:
		return i ? 0 : lane(&in->b, 0, size);
	case LANE_BROADCAST:
		return lane(&in->b, 0, size);
	case LANE_HIGH_HALF:
		return in->stores ? lane(&in->b, 1, size) : lane(i ? &in->b : &in->a, 0, size);
	case LANE_HIGH_TO_LOW:
		return lane(&in->b, 1, size);
	case LANE_INSERT:
		return i == in->immediate % group ? lane(&in->b, 0, size) : lane(&in->a, i, size);
	case LANE_UNPACK_LOW:
	case LANE_UNPACK_HIGH:
		return lane(i % 2 ? &in->b : &in->a,
			    start + (within + (rule == LANE_UNPACK_HIGH ? group : 0)) / 2, size);
	case LANE_SHUFFLE:
	case LANE_SHUFFLE_WORDS:
		return lane(&in->b, within < 4 ? start + chosen : i, size);
	case LANE_SHUFFLE_PAIR:
		return lane(within < group / 2 ? &in->a : &in->b, start + chosen, size);
	case LANE_SHUFFLE_BYTES:
		return in->b.bytes[i] & 0x80 ? 0 : in->a.bytes[start + in->b.bytes[i] % group];
	default:
		return lane(&in->b, i, size);
	}
}

/* The immediate is a truth table. */
static uint64_t ternary(uint64_t table, uint64_t a, uint64_t b, uint64_t c)
{
	uint64_t result = 0;

	for (unsigned row = 0; row < 8; row++)
		if (table >> row & 1)
			result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
	return result;
}

static uint64_t all_if(bool truth)
{
	return truth ? UINT64_MAX : 0;
}

static uint64_t computed_lane(enum lane_rule rule, const struct inputs *in, unsigned i)
{
	const uint64_t a = lane(&in->a, i, in->size), b = lane(&in->b, i, in->size);
	const int64_t signed_a = as_signed(a, in->size), signed_b = as_signed(b, in->size);
	const bool less = rule == LANE_COMPARE ? signed_a < signed_b : a < b;

	switch (rule) {
	case LANE_AND:
	case LANE_TEST:
		return a & b;
	case LANE_AND_NOT:
		return ~a & b;
	case LANE_OR:
		return a | b;
	case LANE_XOR:
		return a ^ b;
	case LANE_TERNARY:
		return ternary(in->immediate, lane(&in->old, i, in->size), a, b);
	case LANE_ADD:
		return a + b;
	case LANE_SUBTRACT:
		return a - b;
	case LANE_MINIMUM:
		return less ? a : b;
	case LANE_EQUAL:
		return all_if(a == b);
	case LANE_GREATER:
		return all_if(signed_a > signed_b);
	case LANE_COMPARE:
	case LANE_COMPARE_UNSIGNED:
		return (bool[]){a == b, less, less || a == b, false}[in->immediate % 4] !=
		       (in->immediate >> 2 & 1);
	case LANE_TEST_NOT:
		return !(a & b);
	case LANE_SIGN:
		return signed_b < 0;
	default:
		return rule >= REAL_ADD ? bits_of(real_lane(rule, in, i), in->size)
					: moved_lane(rule, in, i);
	}
}

static void read_vector(struct emulator *emulator, const struct operand *operand,
			struct vector *vector)
{
	if (operand->kind == OPERAND_VECTOR)
		*vector = emulator->thread.vectors[operand->number];
	else if (operand->kind == OPERAND_MEMORY)
		snapshot_load(&emulator->memory, operand_address(emulator, operand), vector,
			      operand->size);
	else
		set_lane(vector, 0, 8, operand_read(emulator, operand));
}

static uint64_t selected_lanes(const struct emulator *emulator, const struct operation *operation)
{
	return operation->mask ? emulator->thread.general[GENERAL_MASKS + operation->mask]
			       : UINT64_MAX;
}

/* A comparison into a mask register, and the gathering of signs, give a bit for each lane. */
static bool write_general(struct emulator *emulator, const struct operation *operation,
			  enum lane_rule rule, const struct inputs *in)
{
	const struct operand *first = operation->operands;
	const double real = real_of(lane(&in->b, 0, 8), in->size);
	uint64_t result = 0;

	if (rule == REAL_TO_INTEGER) {
		if (!(fabs(real) < (first->size == 8 ? 0x1p63 : 0x1p31)))
			return false;
		result = (uint64_t)(int64_t)real;
	} else if (rule == LANE_FIRST_ONLY) {
		result = lane(&in->b, 0, in->size);
	} else {
		for (unsigned i = 0; i < first[1].size / in->size; i++)
			result |= (uint64_t)(computed_lane(rule, in, i) != 0) << i;
	}
	operand_write(emulator, first, result & selected_lanes(emulator, operation));
	return true;
}

static void write_vector(struct emulator *emulator, const struct operation *operation,
			 struct vector_rule rule, const struct inputs *in)
{
	const struct operand *first = operation->operands;
	const uint64_t selected = selected_lanes(emulator, operation);
	struct vector result = in->old;

	for (unsigned i = 0; i < first->size / in->size; i++) {
		if (i && rule.scalar)
			set_lane(&result, i, in->size, lane(&in->a, i, in->size));
		else if (selected >> i & 1)
			set_lane(&result, i, in->size, computed_lane(rule.rule, in, i));
		else if (operation->zeroes_masked)
			set_lane(&result, i, in->size, 0);
	}
	if (operation->clears_upper)
		memset(result.bytes + first->size, 0, VECTOR_BYTES - first->size);
	if (in->stores)
		snapshot_store(&emulator->memory, operand_address(emulator, first), &result,
			       first->size);
	else
		emulator->thread.vectors[first->number] = result;
}

bool execute_vector(struct emulator *emulator, const struct operation *operation)
{
	struct vector_rule rule = rules[operation->mnemonic];

	if (!rule.rule || operation->count < 2)
		return false;

	const struct operand *first = operation->operands, *last = first + operation->count - 1;
	struct inputs in = {.size = rule.size, .stores = first->kind == OPERAND_MEMORY};

	if (last->kind == OPERAND_IMMEDIATE)
		in.immediate = (uint8_t)(last--)->value;
	in.b_size = last->size;
	read_vector(emulator, last, &in.b);
	/* A plain store must not read its page, which may be a new one. */
	if (!in.stores || operation->mask) {
		read_vector(emulator, first, &in.old);
		read_vector(emulator, last - 1, &in.a);
	}
	/* A scalar that comes from memory clears the rest of its register. */
	if (rule.rule == LANE_FIRST_ONLY && last->kind == OPERAND_MEMORY)
		rule.scalar = false;
	if (rule.rule == REAL_ORDER) {
		const double a = real_of(lane(&in.a, 0, 8), in.size),
			     b = real_of(lane(&in.b, 0, 8), in.size);

		emulator->thread.flags = (struct flags){.carry = !(a >= b),
							.parity = isunordered(a, b),
							.zero = !islessgreater(a, b)};
	} else if (first->kind == OPERAND_GENERAL) {
		return write_general(emulator, operation, rule.rule, &in);
	} else {
		write_vector(emulator, operation, rule, &in);
	}
	return true;
}
