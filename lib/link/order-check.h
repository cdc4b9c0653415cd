/* How far a link's result follows the order that the linker was given. */
#ifndef LINK_ORDER_CHECK_H
#define LINK_ORDER_CHECK_H

#include "binary/binary.h"

/* Numbers of the order's functions. Names for one address, as after --icf, count once. */
struct order_check {
	size_t present;
	size_t movable; /* of those, the ones that were expected to move */
	size_t placed;	/* and of those, the ones in sequence and beside their neighbour in it */
};

/* The listed names are numbered in their order. Immovable ones share a section with others. */
struct order_check order_check(const struct binary *result, const struct names *listed,
			       const struct names *immovable);

/* Half must be placed: chance places a few, and --icf or a section attribute misplaces a few. */
static inline bool order_check_passes(struct order_check check)
{
	return check.placed * 2 > check.movable;
}

#endif
