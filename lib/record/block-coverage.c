#include "record/block-coverage.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

/* Like GROW, but clears the new elements. */
static void *extend(void *array, size_t *capacity, size_t needed, size_t size)
{
	const size_t old = *capacity;

	if (array && needed <= old)
		return array;
	array = grow_array(array, capacity, needed, size);
	memset((char *)array + old * size, 0, (*capacity - old) * size);
	return array;
}

static bool was_entered(const struct run_blocks *run, uint32_t origin)
{
	return origin < run->entered_count && run->entered[origin];
}

/* The function's inlined instances; NULL if the run has entered all their functions already. */
static const struct inlined_instances *new_inlined(const struct run_blocks *run,
						   struct block_coverage *coverage,
						   const struct symbol *function)
{
	if (!coverage->reader)
		coverage->reader = inline_reader_open(coverage->finder.binary);
	if (!coverage->reader) {
		coverage->mode = BLOCKS_NONE;
		return NULL;
	}

	const struct inlined_instances *found = inline_reader_instances(coverage->reader, function);

	for (size_t i = 0; i < found->count; i++)
		if (!was_entered(run, found->list[i].origin))
			return found;
	return NULL;
}

static void add_inlined_code(struct block_coverage *coverage, uint32_t graph,
			     const struct inlined_instances *found)
{
	const struct block_finder *finder = &coverage->finder;
	const uint32_t first = finder->graphs[graph].first,
		       end = first + finder->graphs[graph].count;

	for (size_t i = 0; i < found->range_count; i++) {
		const struct inlined_range *range = &found->ranges[i];
		const uint64_t last = range->end - (range->end > range->start);

		for (uint32_t block = blocks_from(finder, graph, range->start);
		     block < end && finder->blocks[block].address <= last; block++) {
			const struct basic_block *at = &finder->blocks[block];
			const bool between = range->start == range->end && block > first &&
					     at[-1].address + at[-1].size == range->start;

			GROW(coverage->inlined, coverage->inlined_capacity,
			     coverage->inlined_count + 1);
			coverage->inlined[coverage->inlined_count++] = (struct inlined_code){
				block, found->list[range->instance].origin, between};
		}
	}
}

/* The instances are those of the function; its cold parts have their own. */
static void find_inlined_code(struct block_coverage *coverage, uint32_t graph,
			      const struct symbol *function, const struct inlined_instances *found)
{
	const struct block_finder *finder = &coverage->finder;
	const struct basic_block *blocks = finder->blocks + finder->graphs[graph].first;

	add_inlined_code(coverage, graph, found);
	for (uint32_t i = 0; i < finder->graphs[graph].count; i++) {
		const struct symbol *part =
			binary_function_starting_at(finder->binary, blocks[i].address);

		if (part && part != function)
			add_inlined_code(coverage, graph,
					 inline_reader_instances(coverage->reader, part));
	}
	GROW(coverage->inlined_ends, coverage->end_capacity, (size_t)graph + 1);
	coverage->inlined_ends[graph] = coverage->inlined_count;
}

uint32_t run_blocks_prepare(const struct run_blocks *run, struct block_coverage *coverage,
			    const struct symbol *function)
{
	uint32_t graph = blocks_graph_of(&coverage->finder, function);
	const struct inlined_instances *found = NULL;

	if (graph != NONE || coverage->mode == BLOCKS_NONE)
		return graph;
	if (coverage->mode == BLOCKS_INLINED && !(found = new_inlined(run, coverage, function)))
		return NONE;
	graph = blocks_find(&coverage->finder, function);
	coverage->states = extend(coverage->states, &coverage->state_count,
				  coverage->finder.block_count, sizeof *coverage->states);
	if (found)
		find_inlined_code(coverage, graph, function, found);
	return graph;
}

static size_t inlined_start(const struct block_coverage *coverage, uint32_t graph)
{
	return graph ? coverage->inlined_ends[graph - 1] : 0;
}

static void enter_inlined(struct run_blocks *run, const struct block_coverage *coverage,
			  uint32_t graph)
{
	for (size_t i = inlined_start(coverage, graph); i < coverage->inlined_ends[graph]; i++) {
		const struct inlined_code *code = &coverage->inlined[i];

		if (!run_blocks_ran(run, code->block) ||
		    !run_blocks_ran(run, code->block - code->between))
			continue;
		run->entered = extend(run->entered, &run->entered_count, (size_t)code->origin + 1,
				      sizeof *run->entered);
		run->entered[code->origin] = true;
	}
}

void run_blocks_note(struct run_blocks *run, const struct block_coverage *coverage, uint32_t graph,
		     uint32_t block, uint32_t rank)
{
	const struct block_finder *finder = &coverage->finder;
	const bool infer = coverage->mode == BLOCKS_ALL && finder->graphs[graph].complete;

	run->ranks = extend(run->ranks, &run->rank_count, finder->block_count, sizeof *run->ranks);
	for (; block != NONE && !run->ranks[block];
	     block = infer ? finder->blocks[block].dominator : NONE)
		run->ranks[block] = rank;
	if (coverage->mode == BLOCKS_INLINED)
		enter_inlined(run, coverage, graph);
}

void run_blocks_choose(const struct run_blocks *run, struct block_coverage *coverage,
		       uint32_t graph)
{
	const struct flow_graph *flow = &coverage->finder.graphs[graph];
	const bool all = coverage->mode == BLOCKS_ALL;

	for (uint32_t i = flow->first; i < flow->first + flow->count; i++)
		coverage->states[i].wanted =
			all && !run_blocks_ran(run, i) &&
			!(flow->complete && coverage->finder.blocks[i].implied);
	if (all)
		return;
	for (size_t i = inlined_start(coverage, graph); i < coverage->inlined_ends[graph]; i++) {
		const struct inlined_code *code = &coverage->inlined[i];

		if (was_entered(run, code->origin))
			continue;
		for (uint32_t block = code->block - code->between; block <= code->block; block++)
			coverage->states[block].wanted = !run_blocks_ran(run, block);
	}
}

uint32_t block_coverage_planted_at(const struct block_coverage *coverage, uint64_t address)
{
	const uint32_t block = blocks_at(&coverage->finder, address);

	return block < coverage->state_count && coverage->states[block].planted &&
			       coverage->finder.blocks[block].address == address
		       ? block
		       : NONE;
}

void block_coverage_release(struct block_coverage *coverage)
{
	inline_reader_close(coverage->reader);
	blocks_release(&coverage->finder);
	free(coverage->states);
	free(coverage->inlined);
	free(coverage->inlined_ends);
}
