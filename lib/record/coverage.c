#include "record/coverage.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/number.h"
#include "record/asm-labels.h"

struct coverage *coverage_new(struct binary *binary, enum block_mode blocks)
{
	struct coverage *coverage = xcalloc(1, sizeof *coverage);

	coverage->blocks.mode = binary->header.e_machine == EM_X86_64 ? blocks : BLOCKS_NONE;
	coverage->blocks.finder.binary = binary;
	coverage->has_doubtful_labels = !asm_labels_resolve(binary);
	coverage->functions = xcalloc(binary->function_count, sizeof *coverage->functions);
	coverage->addresses = xcalloc(binary->function_count, sizeof *coverage->addresses);
	for (size_t i = 0; i < binary->function_count; i++)
		if (symbol_is_surely_code(&binary->functions[i]))
			coverage->addresses[coverage->address_count++] =
				binary->functions[i].address;
	return coverage;
}

void coverage_mark_partial(struct coverage *coverage, const char *reason)
{
	if (!coverage)
		return;
	coverage->partial = true;
	if (!coverage->partial_reason)
		coverage->partial_reason = reason;
}

/* Whether each block of the graph would have been seen if it had run. */
static bool was_watched(const struct coverage *coverage, const struct flow_graph *graph)
{
	for (uint32_t i = 0; i < graph->count; i++)
		if (coverage->blocks.states[graph->first + i].unseen)
			return false;
	return graph->complete && coverage->blocks.mode == BLOCKS_ALL && !coverage->partial;
}

struct covered_block *coverage_blocks(const struct coverage *coverage, size_t *count)
{
	const struct block_finder *finder = &coverage->blocks.finder;
	struct covered_block *blocks = xcalloc(finder->block_count, sizeof *blocks);

	*count = 0;
	for (size_t i = 0; i < finder->graph_count; i++) {
		const struct flow_graph *graph = &finder->graphs[i];
		const bool watched = was_watched(coverage, graph);

		for (uint32_t j = graph->first; j < graph->first + graph->count; j++) {
			const struct block_state *state = &coverage->blocks.states[j];

			if (state->runs || watched ||
			    (coverage->blocks.mode == BLOCKS_INLINED &&
			     j + 1 < graph->first + graph->count && state[1].runs))
				blocks[(*count)++] = (struct covered_block){
					finder->blocks[j].address, finder->blocks[j].size,
					(uint32_t)count_scale(state->runs, SHARE_ONE,
							      coverage->runs),
					(uint32_t)count_scale(state->rank_sum, 1, state->runs), 0};
		}
	}
	sort_array(blocks, *count, sizeof *blocks, compare_uint64);
	return blocks;
}

void coverage_free(struct coverage *coverage)
{
	if (!coverage)
		return;
	block_coverage_release(&coverage->blocks);
	static_callees_release(&coverage->callees);
	map_release(&coverage->first_calls);
	free(coverage->functions);
	free(coverage->addresses);
	free(coverage);
}

struct run *run_new(void)
{
	return run_hold(xcalloc(1, sizeof(struct run)));
}

struct run *run_hold(struct run *run)
{
	run->holders++;
	return run;
}

/* A place in the order of first calls, in millionths. */
static uint64_t scale_rank(const struct run_coverage *covered, uint64_t rank)
{
	const uint64_t last = covered->count > 1 ? covered->count - 1 : 1;

	return (rank * SHARE_ONE + last / 2) / last;
}

static void add_coverage(const struct run_coverage *covered)
{
	struct coverage *coverage = covered->module->coverage;

	coverage->runs++;
	for (uint64_t rank = 0; rank < covered->count; rank++) {
		struct function_coverage *function = &coverage->functions[covered->order[rank]];

		function->runs++;
		function->rank_sum += scale_rank(covered, rank);
	}
	for (size_t i = 0; i < covered->blocks.rank_count; i++) {
		if (!covered->blocks.ranks[i])
			continue;
		coverage->blocks.states[i].runs++;
		coverage->blocks.states[i].rank_sum +=
			scale_rank(covered, covered->blocks.ranks[i] - 1);
	}
}

void run_drop(struct run *run)
{
	if (--run->holders)
		return;
	for (struct run_coverage *covered = run->coverages, *next; covered; covered = next) {
		next = covered->next;
		add_coverage(covered);
		free(covered->entered);
		free(covered->order);
		map_release(&covered->hits);
		free(covered->blocks.ranks);
		free(covered->blocks.entered);
		free(covered);
	}
	free(run);
}

struct run_coverage *run_coverage(struct run *run, struct module *module)
{
	struct run_coverage *covered = run->coverages;

	while (covered && covered->module != module)
		covered = covered->next;
	if (!covered) {
		covered = xcalloc(1, sizeof *covered);
		covered->module = module;
		module->coverage->changed = true;
		covered->entered = xcalloc(module->binary.function_count, sizeof *covered->entered);
		covered->next = run->coverages;
		run->coverages = covered;
	}
	return covered;
}

void run_coverage_enter(struct run_coverage *covered, size_t function, uint64_t site)
{
	struct module *module = covered->module;

	covered->entered[function] = module->coverage->entered = true;
	GROW(covered->order, covered->capacity, covered->count + 1);
	covered->order[covered->count++] = (uint32_t)function;
	static_callees_request(&module->coverage->callees, &module->binary, function);
	if (site)
		map_add(&module->coverage->first_calls, site,
			module->binary.functions[function].address, 1);
}
