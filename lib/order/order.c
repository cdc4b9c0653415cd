#include "order/order.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "order/depth-first.h"
#include "order/layout.h"
#include "order/match.h"
#include "profile/symbol.h"

static void drop_unsafe(struct order *order)
{
	size_t kept = 0;

	for (size_t i = 0; i < order->count; i++) {
		if (i + PREFETCH_DISTANCE < order->count)
			__builtin_prefetch(order_name(order, i + PREFETCH_DISTANCE));
		if (symbol_is_linkable(order_name(order, i)))
			order->functions[kept++] = order->functions[i];
	}
	order->unsafe = order->count - kept;
	order->count = kept;
}

/* Each new function follows the first of its callers. */
static void add_guesses(struct order *order, const struct match *match)
{
	struct depth_first walk;

	depth_first_init(&walk, &order->graph);
	for (size_t i = 0; i < order->count; i++)
		depth_first_visit(&walk, order->functions[i]);
	for (size_t i = 0; i < match->uncalled_count; i++)
		depth_first_visit(&walk, by_name_get(&order->graph.by_name, match->uncalled[i]));
	free(order->functions);
	order->functions = depth_first_detach(&walk, &order->count);
}

void order_init(struct order *order, const struct profile *profile, const struct binary *build)
{
	struct match match;

	*order = (struct order){.build = build};
	graph_init(&order->graph, profile);
	if (build) {
		match_init(&match, &order->graph, build);
		graph_flatten(&order->graph, &match.profile);
		graph_sort(&order->graph);
	}
	order->functions = layout_functions(&order->graph, &order->count);
	if (build) {
		add_guesses(order, &match);
		match_release(&match);
	}
	drop_unsafe(order);
}

void order_release(struct order *order)
{
	graph_release(&order->graph);
	free(order->functions);
	*order = (struct order){0};
}
