#include <stdlib.h>

#include "base/alloc.h"
#include "resolve/block-list.h"
#include "resolve/unresolved.h"

static uint64_t entry_address(const struct binary *binary, uint64_t address)
{
	const struct symbol *function = binary_function_at(binary, address);

	return function ? function->address : address;
}

frame_id unresolved_entry(struct profile *profile, const struct binary *binary, uint64_t address)
{
	return profile_frame(profile, entry_name(profile, entry_address(binary, address)));
}

/* LLVM allows an offset 16 bits, so the discriminator takes the rest. */
static struct location location_of(const struct binary *binary, uint64_t address)
{
	const uint64_t distance = address - entry_address(binary, address);

	return (struct location){distance & UINT16_MAX, (uint32_t)(distance >> 16)};
}

void unresolved_add_counts(struct profile *profile, const struct binary *binary,
			   const struct address_counts *counts)
{
	for (size_t i = 0; i < counts->costs.count; i++) {
		const struct map_entry *cost = &counts->costs.entries[i];

		profile_add_cost(profile, unresolved_entry(profile, binary, cost->a),
				 location_of(binary, cost->a), cost->value);
	}
	for (size_t i = 0; i < counts->calls.count; i++) {
		const struct map_entry *call = &counts->calls.entries[i];

		profile_add_call(profile, unresolved_entry(profile, binary, call->a),
				 location_of(binary, call->a),
				 entry_name(profile, entry_address(binary, call->b)), call->value);
	}
	meta_set_string(&profile->meta, "offsets", "bytes");
	meta_set_string(&profile->meta, "symbols", "none");
}

void unresolved_add_blocks(struct profile *profile, const struct binary *binary,
			   const struct covered_block *blocks, size_t count)
{
	for (size_t start = 0, end = 0; start < count; start = end) {
		const uint64_t function = entry_address(binary, blocks[start].address);
		const bool continued = start && blocks[start - 1].address >= function;

		while (end < count && entry_address(binary, blocks[end].address) == function)
			end++;
		block_list_add(profile, continued ? blocks[start].address : function,
			       blocks + start, end - start);
	}
}

void unresolved_add_executions(struct profile *profile, const struct binary *binary,
			       const struct execution_counts *counts)
{
	struct address_counts lines = {.calls = counts->calls};
	struct covered_block *covered = xcalloc(counts->block_count, sizeof *covered);
	size_t count = 0;

	for (size_t i = 0; i < counts->block_count; i++) {
		const struct covered_block *block = &counts->blocks[i];

		if (block->count)
			address_counts_add_cost(&lines, block->address, block->count);
		if (block->first != NONE)
			covered[count++] = *block;
	}
	unresolved_add_counts(profile, binary, &lines);
	unresolved_add_blocks(profile, binary, covered, count);
	meta_set_string(&profile->meta, "lines", "blocks");
	map_release(&lines.costs);
	free(covered);
}
