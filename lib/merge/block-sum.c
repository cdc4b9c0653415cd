#include "merge/block-sum.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "resolve/block-list.h"

struct addition {
	struct block_sum *sum;
	uint64_t runs;
};

static bool add_block(void *context, struct covered_block block)
{
	const struct addition *addition = context;
	struct block_sum *sum = addition->sum;

	if (!addition->runs)
		return true;

	const size_t count = sum->places.count;
	uint64_t *index = map_at(&sum->places, block.address, block.size);

	if (sum->places.count > count) {
		GROW(sum->means, sum->capacity, count + 1);
		sum->means[ *index = count] = (struct block_means){0};
	}

	struct block_means *means = &sum->means[*index];

	means->ran = uint128_add(means->ran, uint128_product(block.ran, addition->runs));
	if (block.ran)
		mean_add(&means->first, block.first, count_scale(addition->runs, block.ran, 1));
	return true;
}

bool block_sum_add(struct block_sum *sum, const struct graph *graph, uint64_t runs,
		   struct error *error)
{
	for (size_t i = 0; i < graph->node_count; i++) {
		struct facts facts = graph->nodes[i].facts;

		/* An entry that only continues a list has no ran, which the graph has made 0. */
		facts.ran = facts.ran ? facts.ran : NONE;
		if (!block_list_parse(graph->names, graph->nodes[i].name, &facts, add_block,
				      &(struct addition){sum, runs}, error))
			return false;
	}
	return true;
}

/* Returns how many differ. */
static size_t sort_unique(uint64_t *values, size_t count)
{
	size_t kept = 0;

	sort_array(values, count, sizeof *values, compare_uint64);
	for (size_t i = 0; i < count; i++)
		if (!kept || values[i] != values[kept - 1])
			values[kept++] = values[i];
	return kept;
}

/*
 * Two recordings may divide the same code differently, so the result has a block between each two
 * bounds that any input has. The caller frees it.
 */
static struct covered_block *divide(const struct block_sum *sum, uint64_t all_runs, size_t *count)
{
	const struct map_entry *places = sum->places.entries;
	uint64_t *bounds = xcalloc(sum->places.count, 2 * sizeof *bounds);

	for (size_t i = 0; i < sum->places.count; i++) {
		bounds[2 * i] = places[i].a;
		bounds[2 * i + 1] = places[i].a + places[i].b;
	}

	const size_t bound_count = sort_unique(bounds, 2 * sum->places.count);
	struct block_means *parts = xcalloc(bound_count, sizeof *parts);
	struct covered_block *blocks = xcalloc(bound_count, sizeof *blocks);

	for (size_t i = 0; i < sum->places.count; i++) {
		const struct block_means *means = &sum->means[i];
		const uint64_t *bound =
			bsearch(&places[i].a, bounds, bound_count, sizeof *bounds, compare_uint64);

		for (; *bound < places[i].a + places[i].b; bound++) {
			struct block_means *part = &parts[bound - bounds];

			part->ran = uint128_add(part->ran, means->ran);
			part->first.sum = uint128_add(part->first.sum, means->first.sum);
			part->first.weight = count_add(part->first.weight, means->first.weight);
			part->listed = true;
		}
	}
	*count = 0;
	for (size_t i = 0; i < bound_count; i++)
		if (parts[i].listed)
			blocks[(*count)++] = (struct covered_block){
				bounds[i], (uint32_t)(bounds[i + 1] - bounds[i]),
				mean_share(parts[i].ran, all_runs),
				mean_share(parts[i].first.sum, parts[i].first.weight), 0};
	free(parts);
	free(bounds);
	return blocks;
}

void block_sum_finish(const struct block_sum *sum, struct profile *result, uint64_t all_runs)
{
	size_t block_count, entry_count = 0;
	struct covered_block *blocks = divide(sum, all_runs, &block_count);
	uint64_t *entries = xcalloc(result->frame_count, sizeof *entries);
	struct error error = {0};

	for (size_t i = 0; i < result->frame_count; i++) {
		result->frames[i].facts.other = NONE;
		entry_count += entry_name_parse(names_text(result->names, result->frames[i].name),
						&entries[entry_count], &error);
	}
	entry_count = sort_unique(entries, entry_count);
	/* Each block goes on the last entry at or before it. */
	for (size_t i = 0, end = 0; i < entry_count; i++) {
		const size_t start = end;

		while (end < block_count &&
		       (i + 1 == entry_count || blocks[end].address < entries[i + 1]))
			end++;
		block_list_add(result, entries[i], blocks + start, end - start);
	}
	error_release(&error);
	free(entries);
	free(blocks);
}

void block_sum_release(struct block_sum *sum)
{
	map_release(&sum->places);
	free(sum->means);
	*sum = (struct block_sum){0};
}
