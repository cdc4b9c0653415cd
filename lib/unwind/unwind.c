#include "unwind/unwind.h"

#include "base/byte-order.h"

static bool is_known(const struct unwinder *unwinder, unsigned number)
{
	return unwinder->known >> number & 1;
}

static void set(struct unwinder *unwinder, unsigned number, uint64_t value)
{
	unwinder->values[number] = value;
	unwinder->known |= UINT64_C(1) << number;
}

bool unwinder_start(struct unwinder *unwinder, const struct processor *processor,
		    const struct stack_snapshot *snapshot)
{
	size_t taken = 0;

	unwinder->processor = processor;
	unwinder->snapshot = snapshot;
	unwinder->known = 0;
	for (unsigned i = 0; i < processor->register_count && taken < snapshot->register_count;
	     i++) {
		if (!(snapshot->register_mask >> i & 1))
			continue;
		if (processor->dwarf_numbers[i] < PROCESSOR_REGISTERS)
			set(unwinder, processor->dwarf_numbers[i],
			    load_u64(snapshot->registers + 8 * taken, snapshot->swapped));
		taken++;
	}
	if (!is_known(unwinder, processor->pc) || !is_known(unwinder, processor->sp))
		return false;
	unwinder->stack_start = unwinder->values[processor->sp];
	unwinder->address = unwinder->values[processor->pc];
	return true;
}

static bool follow(const struct unwinder *unwinder, struct register_rule rule, uint64_t *value)
{
	if (!is_known(unwinder, rule.base))
		return false;
	*value = unwinder->values[rule.base] + (uint64_t)rule.offset;
	if (!rule.load)
		return true;

	const struct stack_snapshot *snapshot = unwinder->snapshot;
	const uint64_t into = *value - unwinder->stack_start;

	if (into >= snapshot->stack_size || snapshot->stack_size - into < 8)
		return false;
	*value = load_u64(snapshot->stack + into, snapshot->swapped);
	return true;
}

/*
 * After an epilogue has popped a register, gcc's tables still place it in its slot. That is
 * now below the copy, and the register itself has the value.
 */
static bool recover_base(const struct unwinder *unwinder, struct register_rule rule, uint8_t number,
			 uint64_t *value)
{
	const bool popped =
		rule.base == BASE_CFA && rule.load &&
		unwinder->values[BASE_CFA] + (uint64_t)rule.offset < unwinder->stack_start;

	return follow(unwinder, popped ? (struct register_rule){.base = number} : rule, value);
}

bool unwinder_step(struct unwinder *unwinder, const struct cfi_rule *rule)
{
	const struct processor *processor = unwinder->processor;
	const uint64_t sp = unwinder->values[processor->sp];
	uint64_t cfa, pc, bases[PROCESSOR_FRAME_BASES];
	bool recovered[PROCESSOR_FRAME_BASES];

	if (!follow(unwinder, rule->cfa, &cfa))
		return false;
	set(unwinder, BASE_CFA, cfa);
	if (!follow(unwinder, rule->return_address, &pc))
		return false;
	pc &= processor->address_mask;
	/* Only a leaf with its return address in a register can do without a frame. */
	if (!pc || cfa < sp || cfa - unwinder->stack_start > UINT16_MAX ||
	    (cfa == sp && (rule->return_address.load || pc == unwinder->values[processor->pc])))
		return false;
	for (size_t i = 0; i < PROCESSOR_FRAME_BASES; i++)
		recovered[i] =
			recover_base(unwinder, rule->bases[i], processor->bases[i], &bases[i]);
	unwinder->known = 0;
	for (size_t i = 0; i < PROCESSOR_FRAME_BASES; i++)
		if (recovered[i])
			set(unwinder, processor->bases[i], bases[i]);
	set(unwinder, processor->sp, cfa);
	set(unwinder, processor->pc, pc);
	unwinder->address = rule->signal ? pc : pc - 1;
	return true;
}
