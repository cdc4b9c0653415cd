/* How well an order serves a profile's runs, predicted without the binary. */
#ifndef REPORT_SCORE_H
#define REPORT_SCORE_H

#include "order/order.h"

enum {
	SCORE_PAGE_BYTES = 4096,
	/* Linux maps this much of a cached file around each fault. */
	SCORE_FAULT_AROUND_BYTES = 65536,
};

/* The pages of code that an average run needs. Both are 0 if nothing ran. */
struct score {
	uint64_t touched, fewest;
};

/*
 * The order may be zeroed, for a link without one. Of the runs' graph, which shares the order's
 * name table, only the nodes are read.
 */
struct score score_order(const struct order *order, const struct graph *runs, uint64_t page_size);

#endif
