#include <inttypes.h>
#include <stdio.h>

#include "base/limits.h"
#include "base/number.h"
#include "resolve/unresolved.h"

enum {
	/* A list of blocks ends once it is this long, which leaves room for its last item. */
	LIST_BYTES = LIMIT_FIELD_BYTES - 128
};

static name_id name_of(struct profile *profile, uint64_t address)
{
	char name[sizeof "0x" + 16];

	return profile_name(profile, name, (size_t)sprintf(name, "0x%" PRIx64, address));
}

static uint64_t entry_address(const struct binary *binary, uint64_t address)
{
	const struct symbol *function = binary_function_at(binary, address);

	return function ? function->address : address;
}

frame_id unresolved_entry(struct profile *profile, const struct binary *binary, uint64_t address)
{
	return profile_frame(profile, name_of(profile, entry_address(binary, address)));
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
				 name_of(profile, entry_address(binary, call->b)), call->value);
	}
	meta_set_string(&profile->meta, "offsets", "bytes");
	meta_set_string(&profile->meta, "symbols", "none");
}

static void add_item(struct buffer *list, const char *kind, uint64_t number)
{
	buffer_add_string(list, list->length ? "," : "blocks=");
	buffer_add_string(list, kind);
	buffer_add_fixed(list, number, 0);
}

/* Lists the first blocks on the entry for an address at or before them. Returns how many. */
static size_t add_list(struct profile *profile, const struct binary *binary, uint64_t at,
		       const struct covered_block *blocks, size_t count)
{
	const frame_id entry = profile_frame(profile, name_of(profile, at));
	const uint64_t function = entry_address(binary, blocks->address);
	struct facts *facts = &profile->frames[entry].facts;
	uint32_t ran = facts->ran == NONE ? SHARE_ONE : facts->ran;
	uint32_t first = facts->first == NONE ? 0 : facts->first;
	struct buffer list = {0};
	size_t done = 0;

	for (; done < count && list.length < LIST_BYTES; done++) {
		const struct covered_block *block = &blocks[done];

		if (entry_address(binary, block->address) != function)
			break;
		if (block->address != at)
			add_item(&list, "+", block->address - at);
		if (block->ran && block->ran != ran)
			add_item(&list, "r", ran = block->ran);
		if (block->ran && block->first != first)
			add_item(&list, "f", first = block->first);
		add_item(&list, block->ran ? "" : "-", block->size);
		at = block->address + block->size;
	}
	facts->other = names_intern(profile->names, list.text, list.length);
	buffer_release(&list);
	return done;
}

void unresolved_add_blocks(struct profile *profile, const struct binary *binary,
			   const struct covered_block *blocks, size_t count)
{
	for (size_t i = 0; i < count;) {
		const uint64_t function = entry_address(binary, blocks[i].address);
		const bool continued = i && blocks[i - 1].address >= function;

		i += add_list(profile, binary, continued ? blocks[i].address : function, blocks + i,
			      count - i);
	}
}
