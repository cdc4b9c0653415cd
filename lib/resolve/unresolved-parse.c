#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "resolve/block-list.h"
#include "resolve/unresolved.h"

struct parser {
	struct unresolved *unresolved;
	const struct profile *profile;
	const struct binary *binary;
	struct error *error;
	uint64_t code_left; /* bytes that no block has taken, which bounds the blocks' memory */
};

static bool check_code(const struct parser *parser, uint64_t start, uint64_t distance)
{
	return (start + distance >= start &&
		binary_has_code_at(parser->binary, start + distance)) ||
	       fail(parser->error, "the address 0x%" PRIx64 " is outside the code of this build",
		    start + distance);
}

static bool parse_address(const struct parser *parser, name_id name, uint64_t *address)
{
	return entry_name_parse(names_text(parser->profile->names, name), address, parser->error) &&
	       check_code(parser, *address, 0);
}

static bool add_block(void *context, struct covered_block block)
{
	struct parser *parser = context;
	struct unresolved *unresolved = parser->unresolved;

	if (!check_code(parser, block.address, 0) ||
	    !check_code(parser, block.address, block.size - 1))
		return false;
	if (block.size > parser->code_left)
		return fail(parser->error, "the blocks are larger than the code of this build");
	parser->code_left -= block.size;
	GROW(unresolved->blocks, unresolved->block_capacity, unresolved->block_count + 1);
	unresolved->blocks[unresolved->block_count++] = block;
	return true;
}

static bool parse_entry(struct parser *parser, const struct frame *entry, uint64_t *address)
{
	struct unresolved *unresolved = parser->unresolved;
	const struct facts *facts = &entry->facts;

	if (entry->parent != NONE)
		return fail(parser->error, "an unresolved profile has no inlined frames: %.80s",
			    names_text(parser->profile->names, entry->name));
	if (!parse_address(parser, entry->name, address))
		return false;
	if (facts->ran && facts->ran != NONE) {
		GROW(unresolved->functions, unresolved->function_capacity,
		     unresolved->function_count + 1);
		unresolved->functions[unresolved->function_count++] =
			(struct entered_function){*address, facts->ran, facts->first, facts->among};
	}
	return block_list_parse(parser->profile->names, entry->name, facts, add_block, parser,
				parser->error);
}

static bool parse_record(struct parser *parser, const struct record *record, uint64_t entry)
{
	struct address_counts *counts = &parser->unresolved->counts;
	const uint64_t distance =
		((uint64_t)record->location.discriminator << 16) + record->location.offset;
	uint64_t target;

	if (!check_code(parser, entry, distance))
		return false;
	if (record->kind == RECORD_COST && record->count)
		address_counts_add_cost(counts, entry + distance, record->count);
	if (record->kind != RECORD_CALL)
		return true;
	if (!parse_address(parser, record->target, &target))
		return false;
	address_counts_add_call(counts, entry + distance, target, record->count);
	return true;
}

static int compare_blocks(const void *a, const void *b)
{
	return COMPARE(((const struct covered_block *)a)->address,
		       ((const struct covered_block *)b)->address);
}

static bool sort_blocks(struct unresolved *unresolved, struct error *error)
{
	struct covered_block *blocks = unresolved->blocks;

	sort_array(blocks, unresolved->block_count, sizeof *blocks, compare_blocks);
	for (size_t i = 1; i < unresolved->block_count; i++)
		if (blocks[i].address - blocks[i - 1].address < blocks[i - 1].size)
			return fail(error, "two blocks overlap at 0x%" PRIx64, blocks[i].address);
	return true;
}

bool unresolved_parse(struct unresolved *unresolved, const struct profile *profile,
		      const struct binary *binary, struct error *error)
{
	struct parser parser = {unresolved, profile, binary, error, 0};
	uint64_t *entries = xcalloc(profile->frame_count, sizeof *entries);
	bool ok = true;

	for (size_t i = 0; i < binary->segment_count; i++)
		if (binary->segments[i].executable)
			parser.code_left += binary->segments[i].memory_size;
	for (size_t i = 0; ok && i < profile->frame_count; i++)
		ok = parse_entry(&parser, &profile->frames[i], &entries[i]);
	for (size_t i = 0; ok && i < profile->record_count; i++)
		ok = parse_record(&parser, &profile->records[i],
				  entries[profile->records[i].frame]);
	free(entries);
	return ok && sort_blocks(unresolved, error);
}

bool unresolved_get_executions(const struct unresolved *unresolved, const struct meta *meta,
			       struct execution_counts *counts)
{
	const char *lines = meta_get(meta, "lines");
	const struct map *costs = &unresolved->counts.costs, *calls = &unresolved->counts.calls;

	if (!lines || !equal(lines, "\"blocks\""))
		return false;
	execution_counts_add_blocks(counts, unresolved->blocks, unresolved->block_count, costs);
	for (size_t i = 0; i < counts->block_count; i++) {
		struct covered_block *block = &counts->blocks[i];
		const uint64_t *count = map_find(costs, block->address, 0);

		block->count = count ? *count : block->ran != 0;
		if (block->first == NONE)
			block->ran = SHARE_ONE;
	}
	for (size_t i = 0; i < calls->count; i++)
		map_add(&counts->calls, calls->entries[i].a, calls->entries[i].b,
			calls->entries[i].value);
	return true;
}

void unresolved_release(struct unresolved *unresolved)
{
	address_counts_release(&unresolved->counts);
	free(unresolved->functions);
	free(unresolved->blocks);
}
