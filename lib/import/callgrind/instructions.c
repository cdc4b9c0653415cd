#include "import/callgrind/instructions.h"

#include <sys/param.h>

#include "base/alloc.h"
#include "profile/symbol.h"

static const unsigned char *x86_bytes(const struct binary *binary, uint64_t address, size_t *length)
{
	const GElf_Half machine = binary->header.e_machine;

	return machine == EM_X86_64 || machine == EM_386 ? binary_bytes(binary, address, length)
							 : NULL;
}

/* Valgrind runs an x86 string instruction with a rep prefix once for each element. */
static bool is_repeated(const struct binary *binary, uint64_t address)
{
	size_t length, at = 0;
	const unsigned char *bytes = x86_bytes(binary, address, &length);

	if (!bytes || length < 4)
		return false;
	at += bytes[at] == 0x66;
	if ((bytes[at++] & 0xfe) != 0xf2)
		return false;
	at += (bytes[at] & 0xf0) == 0x40;
	return bytes[at] >= 0xa4 && bytes[at] <= 0xaf;
}

/* Callgrind takes a jump to a function for a call, and on x86 that may have a condition. */
static bool is_conditional(const struct binary *binary, uint64_t address)
{
	size_t length;
	const unsigned char *bytes = x86_bytes(binary, address, &length);

	return bytes && (bytes[0] == 0x0f || (bytes[0] & 0xf0) == 0x70);
}

static void add_instructions(struct execution_counts *counts,
			     const struct callgrind_addresses *addresses,
			     const struct binary *binary)
{
	const struct map *costs = &addresses->counts.costs;

	for (size_t i = 0; i < costs->count; i++) {
		const struct map_entry *cost = &costs->entries[i];
		/* Callgrind charges the instructions of a PLT stub to the call. */
		const uint64_t *calls = is_conditional(binary, cost->a)
						? NULL
						: map_find(&addresses->sites, cost->a, 0);

		if (cost->value)
			execution_counts_add_block(
				counts, (struct covered_block){cost->a, 1, SHARE_ONE, NONE,
							       calls ? MIN(*calls, cost->value)
								     : cost->value});
	}
	sort_array(counts->blocks, counts->block_count, sizeof *counts->blocks, compare_uint64);
	for (size_t i = 1; i < counts->block_count; i++)
		if (is_repeated(binary, counts->blocks[i].address))
			counts->blocks[i].count =
				MIN(counts->blocks[i].count, counts->blocks[i - 1].count);
}

static void add_gap(struct execution_counts *counts, uint64_t start, uint64_t end)
{
	if (start < end)
		execution_counts_add_block(
			counts, (struct covered_block){start, (uint32_t)(end - start), 0, NONE, 0});
}

/* A gap also holds the later bytes of the instruction before it, but no line starts there. */
static void add_gaps(struct execution_counts *counts, const struct binary *binary)
{
	const size_t count = counts->block_count;
	uint64_t at = 0;

	for (size_t f = 0, i = 0; f < binary->function_count; f++) {
		const struct symbol *function = &binary->functions[f];
		const uint64_t end = function->address + function->size;
		bool wanted = symbol_is_cold_part(function->name);

		at = MAX(at, function->address);
		for (; i < count && counts->blocks[i].address < end; i++) {
			if (counts->blocks[i].address < at)
				continue;
			add_gap(counts, at, counts->blocks[i].address);
			at = counts->blocks[i].address + 1;
			wanted = true;
		}
		if (wanted)
			add_gap(counts, at, end);
		at = MAX(at, end);
	}
	sort_array(counts->blocks, counts->block_count, sizeof *counts->blocks, compare_uint64);
}

void callgrind_count_instructions(struct execution_counts *counts,
				  const struct callgrind_addresses *addresses, bool complete,
				  const struct binary *binary)
{
	const struct map *calls = &addresses->counts.calls;

	add_instructions(counts, addresses, binary);
	if (complete)
		add_gaps(counts, binary);
	for (size_t i = 0; i < calls->count; i++)
		map_add(&counts->calls, calls->entries[i].a, calls->entries[i].b,
			calls->entries[i].value);
	counts->exact_calls = true;
}
