#include "report/pages.h"

static enum need need_of(uint32_t ran)
{
	if (ran == SHARE_ONE)
		return NEED_EVERY_RUN;
	if (ran >= SHARE_ONE / 2)
		return NEED_HALF_OF_RUNS;
	return ran ? NEED_ANY_RUN : NEED_NO_RUN;
}

const char *need_words(enum need need)
{
	static const char *const words[NEED_NO_RUN] = {"every run", "half or more", "any run"};

	return words[need];
}

struct extent pages_extent(const struct pages *pages, size_t function)
{
	const struct symbol *symbol = &pages->placement->binary->functions[function];
	const node_id node = pages->placement->nodes[function];
	const uint64_t next = function + 1 < pages->placement->binary->function_count
				      ? symbol[1].address
				      : UINT64_MAX;
	const uint64_t room = next - symbol->address;

	return (struct extent){
		symbol->address,
		symbol->address + (symbol->size < room ? symbol->size : room) - 1,
		node == NONE ? NEED_NO_RUN
			     : need_of(pages->placement->order.graph.nodes[node].facts.ran),
	};
}

struct footprint pages_footprint(const struct pages *pages, enum need need)
{
	struct footprint footprint = {0};
	uint64_t untouched = 0; /* the first page past those counted */

	for (size_t i = 0; i < pages->placement->binary->function_count; i++) {
		const struct extent extent = pages_extent(pages, i);
		const uint64_t first = extent.first / pages->size;
		const uint64_t end = extent.last / pages->size + 1;

		if (extent.need > need)
			continue;
		footprint.bytes += extent.last - extent.first + 1;
		footprint.touched += end - (first > untouched ? first : untouched);
		untouched = end;
	}
	footprint.fewest = footprint.bytes / pages->size + (footprint.bytes % pages->size != 0);
	return footprint;
}
