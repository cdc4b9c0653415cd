#include "report/score.h"

#include "base/number.h"

enum {
	ASSUMED_FUNCTION_BYTES = 256, /* where no profile gives a size */
	LARGEST_FUNCTION_BYTES = 1 << 20,
	/* How many times the code that a run needs is taken to be left outside any order. */
	UNORDERED_CODE_FACTOR = 5,
};

/* The counts of pages and bytes below are multiplied by shares of runs, in millionths. */
struct pages_so_far {
	uint64_t page_size, address, page, touched;
	uint32_t page_share; /* the greatest among the functions on that page, the last one met */
};

static uint64_t divide_up(uint64_t dividend, uint64_t divisor)
{
	return dividend / divisor + (dividend % divisor != 0);
}

static uint64_t credible_size(uint64_t size)
{
	if (!size)
		return ASSUMED_FUNCTION_BYTES;
	return size < LARGEST_FUNCTION_BYTES ? size : LARGEST_FUNCTION_BYTES;
}

static void append_function(struct pages_so_far *pages, uint64_t size, uint32_t share)
{
	const uint64_t first = pages->address / pages->page_size;
	const uint64_t last = (pages->address + size - 1) / pages->page_size;
	const uint32_t counted = first == pages->page ? pages->page_share : 0;
	const uint32_t greatest = share > counted ? share : counted;

	pages->touched += greatest - counted + (last - first) * share;
	pages->page_share = last == first ? greatest : share;
	pages->page = last;
	pages->address += size;
}

/*
 * The functions that an order lacks lie among an unknown amount of other code. A few of them touch
 * a page each, and the more there are, the more pages they share.
 */
static uint64_t scattered_pages(uint64_t if_apart, uint64_t fewest)
{
	const uint64_t room = UNORDERED_CODE_FACTOR * fewest;

	return if_apart ? count_divide(uint128_product(if_apart, room), uint128_of(if_apart + room))
			: 0;
}

struct score score_order(const struct order *order, const struct graph *runs, uint64_t page_size)
{
	struct by_name unplaced = {0};
	struct pages_so_far pages = {.page_size = page_size};
	uint64_t bytes = 0, if_apart = 0;

	for (size_t i = 0; i < runs->node_count; i++)
		by_name_set(&unplaced, runs->nodes[i].name, i);
	for (size_t place = 0; place < order->count; place++) {
		const struct node *listed = &order->graph.nodes[order->functions[place]];
		const node_id id = by_name_get(&unplaced, listed->name);
		const struct facts *own = id == NONE ? NULL : &runs->nodes[id].facts;
		const uint64_t size =
			credible_size(own && own->size ? own->size : listed->facts.size);
		const uint32_t share = own ? own->ran : 0;

		by_name_set(&unplaced, listed->name, NONE);
		if (share ? own->inlined : listed->facts.inlined)
			continue;
		append_function(&pages, size, share);
		bytes = count_add(bytes, size * share);
	}
	for (const struct node *at = runs->nodes; at < runs->nodes + runs->node_count; at++) {
		const uint64_t size = credible_size(at->facts.size);

		if (at->facts.inlined || by_name_get(&unplaced, at->name) == NONE)
			continue;
		bytes = count_add(bytes, size * at->facts.ran);
		if_apart += (page_size + size) * at->facts.ran / page_size;
	}
	by_name_release(&unplaced);

	const uint64_t fewest = divide_up(bytes, page_size * SHARE_ONE);
	const uint64_t touched =
		divide_up(pages.touched + scattered_pages(if_apart, fewest * SHARE_ONE), SHARE_ONE);

	return (struct score){touched > fewest ? touched : fewest, fewest};
}
