#include "binary/blocks/blocks.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/binary-search.h"
#include "binary/blocks/dominators.h"

/* A graph that is being built. Its nodes are its blocks, and then a root that leads to entries. */
struct builder {
	struct basic_block *blocks;
	uint32_t count;
	struct arc *arcs; /* from the root first, and then by the block that they leave */
	size_t arc_count;
};

static int compare_parts(const void *a, const void *b)
{
	return COMPARE(((const struct function_part *)a)->code.address,
		       ((const struct function_part *)b)->code.address);
}

static void add_blocks(struct block_finder *finder, const struct function_part *part)
{
	for (size_t start = 0, end; start < part->code.length; start = end) {
		end = start + 1;
		if (!(part->marks[start] & MARK_CODE))
			continue;
		while (end < part->code.length &&
		       (part->marks[end] & (MARK_CODE | MARK_LEADER)) == MARK_CODE)
			end++;
		GROW(finder->blocks, finder->block_capacity, finder->block_count + 1);
		finder->blocks[finder->block_count++] = (struct basic_block){
			part->code.address + start, (uint32_t)(end - start), NONE, false};
	}
}

static uint32_t node_at(const struct builder *builder, uint64_t address)
{
	const size_t after = SEARCH_UP_TO(builder->blocks, builder->count, address, address);
	const struct basic_block *block = after ? &builder->blocks[after - 1] : NULL;

	return block && address - block->address < block->size ? (uint32_t)after - 1 : NONE;
}

/* The addresses that a block may go on to; 0 for none. */
struct successors {
	uint64_t addresses[2];
};

/* For each block, for the caller to free. */
static struct successors *find_successors(const struct builder *builder,
					  const struct traversal *traversal)
{
	struct successors *all = xcalloc(builder->count, sizeof *all);

	for (size_t i = 0; i < traversal->edge_count; i++) {
		uint64_t *addresses = all[node_at(builder, traversal->edges[i].from)].addresses;

		addresses[addresses[0] != 0] = traversal->edges[i].to;
	}
	return all;
}

static void add_arc(struct builder *builder, uint32_t from, uint64_t address)
{
	const bool is_next =
		from + 1 < builder->count && builder->blocks[from + 1].address == address;
	const uint32_t to = is_next ? from + 1 : node_at(builder, address);

	if (to == NONE)
		builder->blocks[from].implied = false;
	else
		builder->arcs[builder->arc_count++] = (struct arc){from, to};
}

static const uint16_t *marks_of(const struct traversal *traversal, const struct basic_block *block)
{
	const struct function_part *part = traversal_part_at(traversal, block->address);

	return &part->marks[block->address - part->code.address];
}

/* Leaves implied set on the blocks from which control can only follow an arc. */
static void add_arcs(struct builder *builder, const struct traversal *traversal)
{
	struct successors *successors = find_successors(builder, traversal);

	/* A block has at most one arc from the root, and two of its own. */
	builder->arcs = xcalloc(builder->count, 3 * sizeof *builder->arcs);
	for (uint32_t i = 0; i < builder->count; i++)
		if (*marks_of(traversal, &builder->blocks[i]) & MARK_ROOT)
			builder->arcs[builder->arc_count++] = (struct arc){builder->count, i};
	for (uint32_t i = 0; i < builder->count; i++) {
		struct basic_block *block = &builder->blocks[i];
		const uint16_t last = marks_of(traversal, block)[block->size - 1];

		block->implied = !(last & MARK_LEAVES);
		if (!(last & MARK_LAST))
			add_arc(builder, i, block->address + block->size);
		for (size_t j = 0; j < 2 && successors[i].addresses[j]; j++)
			add_arc(builder, i, successors[i].addresses[j]);
	}
	free(successors);
}

static void find_dominators(struct block_finder *finder, const struct flow_graph *graph,
			    const struct traversal *traversal)
{
	struct builder builder = {.blocks = finder->blocks + graph->first, .count = graph->count};

	add_arcs(&builder, traversal);

	uint32_t *dominators = dominators_find(builder.arcs, builder.arc_count, graph->count);

	for (uint32_t i = 0; i < graph->count; i++)
		if (dominators[i] < graph->count)
			builder.blocks[i].dominator = graph->first + dominators[i];
	for (const struct arc *arc = builder.arcs; arc < builder.arcs + builder.arc_count; arc++)
		if (arc->from < graph->count && dominators[arc->to] != arc->from)
			builder.blocks[arc->from].implied = false;
	free(dominators);
	free(builder.arcs);
}

static void start(struct block_finder *finder)
{
	size_t count;

	finder->fdes = eh_frame_read(finder->binary, &count);
	for (size_t i = 0; i < count; i++)
		if (finder->fdes[i].lsda)
			finder->fdes[finder->fde_count++] = finder->fdes[i];
	sort_array(finder->fdes, finder->fde_count, sizeof *finder->fdes, compare_uint64);
	finder->graph_of = xcalloc(finder->binary->function_count, sizeof *finder->graph_of);
}

uint32_t blocks_find(struct block_finder *finder, const struct symbol *function)
{
	const struct symbol *functions = finder->binary->functions;
	struct traversal traversal = {.finder = finder};
	struct flow_graph graph = {.first = (uint32_t)finder->block_count};

	if (blocks_graph_of(finder, function) != NONE)
		return blocks_graph_of(finder, function);
	if (!finder->graph_of)
		start(finder);
	traversal_run(&traversal, function);
	sort_array(traversal.parts, traversal.part_count, sizeof *traversal.parts, compare_parts);
	for (size_t i = 0; i < traversal.part_count && !traversal.failed; i++)
		add_blocks(finder, &traversal.parts[i]);
	graph.count = (uint32_t)finder->block_count - graph.first;
	graph.complete = graph.count && traversal_is_complete(&traversal);
	if (graph.complete)
		find_dominators(finder, &graph, &traversal);
	GROW(finder->graphs, finder->graph_capacity, finder->graph_count + 1);
	finder->graphs[finder->graph_count++] = graph;
	finder->graph_of[function - functions] = (uint32_t)finder->graph_count;
	for (size_t i = 0; i < traversal.part_count; i++)
		finder->graph_of[traversal.parts[i].function - functions] =
			(uint32_t)finder->graph_count;
	traversal_release(&traversal);
	return (uint32_t)finder->graph_count - 1;
}

uint32_t blocks_graph_of(const struct block_finder *finder, const struct symbol *function)
{
	return function && finder->graph_of
		       ? finder->graph_of[function - finder->binary->functions] - 1
		       : NONE;
}

uint32_t blocks_from(const struct block_finder *finder, uint32_t graph, uint64_t address)
{
	const uint32_t first = finder->graphs[graph].first, count = finder->graphs[graph].count;

	if (!count)
		return first;

	const struct basic_block *blocks = finder->blocks + first;
	const size_t after = SEARCH_UP_TO(blocks, count, address, address);
	const bool inside = after && address - blocks[after - 1].address < blocks[after - 1].size;

	return first + (uint32_t)after - inside;
}

uint32_t blocks_at(const struct block_finder *finder, uint64_t address)
{
	const uint32_t graph =
		finder->graph_of
			? blocks_graph_of(finder, binary_function_at(finder->binary, address))
			: NONE;

	if (graph == NONE)
		return NONE;

	const uint32_t block = blocks_from(finder, graph, address);

	return block < finder->graphs[graph].first + finder->graphs[graph].count &&
			       finder->blocks[block].address <= address
		       ? block
		       : NONE;
}

void blocks_release(struct block_finder *finder)
{
	free(finder->blocks);
	free(finder->graphs);
	free(finder->graph_of);
	free(finder->fdes);
	map_release(&finder->pointers.by_address);
}
