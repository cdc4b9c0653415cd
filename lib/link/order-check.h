/* How far a link's result follows the order that the linker was given. */
#ifndef LINK_ORDER_CHECK_H
#define LINK_ORDER_CHECK_H

#include "binary/binary.h"

/* Numbers of the order's functions. Names for one address, as after --icf, count once. */
struct verification {
	size_t present;
	size_t movable; /* of those, the ones that were expected to move */
	size_t placed;	/* and of those, the ones in sequence and beside their neighbour in it */
};

/* The listed names are numbered in their order. The stuck ones share a section with others. */
struct verification verify_order(const struct binary *result, const struct names *listed,
				 const struct names *stuck);

/* Chance alone leaves a few in place, and folding or a section attribute a few astray. */
static inline bool verification_passes(struct verification verification)
{
	return verification.placed * 2 > verification.movable;
}

#endif
