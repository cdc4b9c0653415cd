#include "order/order.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "order/layout.h"
#include "order/match.h"
#include "profile/symbol.h"

/* Most of what a C++ program inlines is the standard library's, and any build inlines that too. */
static bool is_standard_cxx(const char *name)
{
	static const char *const prefixes[] = {"_ZS", "_ZNS", "_ZNKS", "_ZN9__gnu_cxx",
					       "_ZNK9__gnu_cxx"};

	for (size_t i = 0; i < COUNT_OF(prefixes); i++)
		if (after_prefix(name, prefixes[i]))
			return true;
	return false;
}

static void drop_unlinkable(struct order *order)
{
	size_t kept = 0;

	for (size_t i = 0; i < order->count; i++) {
		const bool inlined = order->graph.nodes[order->functions[i]].facts.inlined;
		const char *name = order_name(order, i);

		if (i + PREFETCH_DISTANCE < order->count)
			__builtin_prefetch(order_name(order, i + PREFETCH_DISTANCE));
		/* An inlined function may well be named as in the source, and that is no fault. */
		if (!symbol_is_linkable(name))
			order->unsafe += !inlined;
		else if (!inlined || !is_standard_cxx(name))
			order->functions[kept++] = order->functions[i];
	}
	order->count = kept;
}

void order_init(struct order *order, const struct profile *profile, const struct binary *build)
{
	*order = (struct order){.build = build};
	if (build) {
		struct graph old;

		graph_init(&old, profile);
		match_order(order, &old);
		graph_release(&old);
	} else {
		graph_init(&order->graph, profile);
		order->functions = layout_functions(&order->graph, &order->count);
	}
	drop_unlinkable(order);
}

void order_release(struct order *order)
{
	graph_release(&order->graph);
	free(order->functions);
	*order = (struct order){0};
}
