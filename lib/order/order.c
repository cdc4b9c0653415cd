#include "order/order.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "order/layout.h"
#include "profile/symbol.h"

static void drop_unsafe(struct order *order)
{
	size_t kept = 0;

	for (size_t i = 0; i < order->count; i++)
		if (symbol_is_linkable(order_name(order, i)))
			order->functions[kept++] = order->functions[i];
	order->unsafe = order->count - kept;
	order->count = kept;
}

void order_init(struct order *order, const struct profile *profile, const struct binary *build)
{
	(void)build;
	graph_init(&order->graph, profile);
	order->functions = xcalloc(order->graph.node_count, sizeof *order->functions);
	order->count = layout(&order->graph, order->functions);
	drop_unsafe(order);
}

void order_release(struct order *order)
{
	graph_release(&order->graph);
	free(order->functions);
	*order = (struct order){0};
}
