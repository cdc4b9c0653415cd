/* How far the functions of a linked binary follow an order. */
#ifndef REPORT_PLACEMENT_H
#define REPORT_PLACEMENT_H

#include "order/order.h"

/* What became of a name in the order. */
enum fate {
	FATE_ABSENT,
	FATE_GUESSED, /* it did not run, but the order expects that it will */
	FATE_EXCUSED, /* an alias of an earlier name, or code that no order moves */
	FATE_ASTRAY,
	FATE_IN_ORDER,
	FATES
};

/*
 * The longest sequence of listed functions at rising addresses is found. Its first member is in
 * order, and so is each that follows the one before with no stranger between them.
 */
struct placement {
	struct order order;
	enum fate *fates; /* for each place in the order */
	size_t counts[FATES];
	size_t together; /* listed functions that follow another one directly, in whatever order */
	/* For each of the binary's functions, the node that most runs need among its names. */
	node_id *nodes;
	const bool *runtime; /* borrowed, from runtime_find */
};

/* The order is the profile's own, or else the one matched to the binary. */
void placement_init(struct placement *placement, const struct profile *profile,
		    const struct binary *binary, const bool *runtime, bool matched);
void placement_release(struct placement *placement);

static inline size_t placement_judged(const struct placement *placement)
{
	return placement->counts[FATE_IN_ORDER] + placement->counts[FATE_ASTRAY];
}

#endif
