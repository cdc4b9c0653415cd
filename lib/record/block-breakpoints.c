#include "record/block-breakpoints.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/alloc.h"
#include "binary/blocks/decode.h"
#include "record/arch.h"

/* Blocks are found on x86-64 alone, where a trap is one byte. */
#define TRAP (cpu.trap.bytes[0])

enum {
	/* So much unchanged code shows that nothing else has been mapped there. */
	CHECKED_BYTES = 256
};

/* Code that the program has rewritten may have other instructions than the file's. */
static bool is_unchanged(const unsigned char *now, const unsigned char *file, size_t length)
{
	for (size_t i = 0; i < length; i++)
		if (now[i] != file[i] && now[i] != TRAP)
			return false;
	return true;
}

/* Leaves breakpoints on the wanted blocks of one function and on no others, in one write. */
static void patch_function(const struct image *image, struct memory memory, uint32_t first,
			   uint32_t end)
{
	struct block_coverage *coverage = &image->module->coverage->blocks;
	const struct basic_block *blocks = coverage->finder.blocks;
	const uint64_t start = blocks[first].address, place = start + image->bias;
	const size_t length = (size_t)(blocks[end - 1].address - start) + blocks[end - 1].size;
	size_t available, low = length, high = 0;
	const unsigned char *file = binary_bytes(&image->module->binary, start, &available);
	unsigned char *now = xmalloc(length);
	const bool read = image_holds(image, place) && image_holds(image, place + length - 1) &&
			  memory_read(memory, place, now, length) == length;
	bool ok = read && is_unchanged(now, file, length);

	/* The first block has the function's own breakpoint. */
	for (uint32_t i = first + 1; read && i < end; i++) {
		struct block_state *state = &coverage->states[i];
		const size_t at = (size_t)(blocks[i].address - start);
		const unsigned char old = now[at];

		if (state->wanted && ok && file[at] != TRAP) {
			coverage->planted_count += !state->planted;
			state->planted = true;
			now[at] = TRAP;
		} else if (!state->wanted && state->planted && old == TRAP) {
			now[at] = file[at];
		}
		if (now[at] != old) {
			low = high ? low : at;
			high = at + 1;
		}
	}
	if (high)
		ok &= memory_write(memory, place + low, now + low, high - low);
	for (uint32_t i = first + 1; i < end; i++)
		coverage->states[i].unseen |= coverage->states[i].wanted &&
					      (!ok || file[blocks[i].address - start] == TRAP);
	free(now);
}

static void patch_graph(const struct image *image, struct memory memory, uint32_t graph)
{
	const struct block_coverage *coverage = &image->module->coverage->blocks;
	const struct block_finder *finder = &coverage->finder;
	const uint32_t last = finder->graphs[graph].first + finder->graphs[graph].count;

	for (uint32_t first = finder->graphs[graph].first, end; first < last; first = end) {
		const struct symbol *function =
			binary_function_at(finder->binary, finder->blocks[first].address);
		bool any = false;

		for (end = first + 1;
		     end < last &&
		     binary_function_at(finder->binary, finder->blocks[end].address) == function;
		     end++)
			any |= coverage->states[end].wanted || coverage->states[end].planted;
		if (any)
			patch_function(image, memory, first, end);
	}
}

/* Returns the block's graph; or NONE if no block is known there. */
static uint32_t note_block(const struct image *image, uint64_t address)
{
	const struct block_coverage *coverage = &image->module->coverage->blocks;
	const struct block_finder *finder = &coverage->finder;
	const uint32_t block = blocks_at(finder, address);

	if (block == NONE)
		return NONE;

	const uint32_t graph = blocks_graph_of(finder, binary_function_at(finder->binary, address));
	const size_t entered = image->covered->count;

	run_blocks_note(&image->covered->blocks, coverage, graph, block,
			entered ? (uint32_t)entered : 1);
	return graph;
}

static void update(const struct image *image, struct memory memory, uint32_t graph)
{
	run_blocks_choose(&image->covered->blocks, &image->module->coverage->blocks, graph);
	patch_graph(image, memory, graph);
}

void block_breakpoints_enter(const struct image *image, struct memory memory,
			     const struct symbol *function)
{
	const uint32_t graph = run_blocks_prepare(&image->covered->blocks,
						  &image->module->coverage->blocks, function);

	if (graph == NONE)
		return;
	note_block(image, function->address);
	update(image, memory, graph);
}

void block_breakpoints_reach(const struct image *image, struct memory memory, uint64_t address)
{
	const uint32_t graph = note_block(image, address);

	if (graph != NONE && image->module->coverage->blocks.mode == BLOCKS_INLINED)
		update(image, memory, graph);
}

bool block_breakpoints_plant_again(const struct image *image, int file, uint32_t block)
{
	struct block_coverage *coverage = &image->module->coverage->blocks;
	const struct binary *binary = coverage->finder.binary;
	struct code code = {.address = coverage->finder.blocks[block].address};
	const uint64_t place = code.address + image->bias;
	unsigned char now[CHECKED_BYTES];
	struct decoded first;

	code.bytes = binary_bytes(binary, code.address, &code.length);

	const size_t length = MIN(code.length, sizeof now);

	if (!code.bytes || binary_function_starting_at(binary, code.address) ||
	    !decode_instruction(binary, code, 0, &first) || first.length == 1 ||
	    pread(file, now, length, (off_t)place) != (ssize_t)length ||
	    !is_unchanged(now, code.bytes, length))
		return false;
	coverage->planted_count += !coverage->states[block].planted;
	coverage->states[block].planted = true;
	return pwrite(file, &TRAP, 1, (off_t)place) == 1;
}

void block_breakpoints_remove_all(const struct image *image, struct memory memory)
{
	struct block_coverage *coverage = &image->module->coverage->blocks;

	for (size_t i = 0; i < coverage->state_count; i++)
		coverage->states[i].wanted = false;
	/* If memory has run out, the last graph may lack its states, and then has no breakpoints.
	 */
	for (uint32_t i = 0; i < coverage->finder.graph_count; i++)
		if (coverage->finder.graphs[i].first + coverage->finder.graphs[i].count <=
		    coverage->state_count)
			patch_graph(image, memory, i);
}
