/* From a profile to the order in which a linker should place functions. */
#ifndef ORDER_ORDER_H
#define ORDER_ORDER_H

#include "binary/binary.h"
#include "profile/graph.h"

struct order {
	struct graph graph;
	node_id *functions; /* each once; all are safe in a linker script */
	size_t count;
	size_t unsafe;		    /* how many names were left out as unsafe */
	const struct binary *build; /* borrowed; or NULL */
	/* The caller may lend names X whose code is known to be in .text.X and nowhere else. */
	const struct names *solitary;
};

/*
 * Given a build, which may be of another release, the order is of that build's functions: the
 * profile's are followed across changes of name, and new ones join their callers. It outlives the
 * order. It may be NULL, and then the functions that ran only inlined come after all the others.
 */
void order_init(struct order *order, const struct profile *profile, const struct binary *build);
void order_release(struct order *order);

static inline const char *order_name(const struct order *order, size_t place)
{
	return graph_name(&order->graph, order->functions[place]);
}

#endif
