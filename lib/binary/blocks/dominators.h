/* Which blocks must run before which, so that some need no breakpoint. */
#ifndef BINARY_BLOCKS_DOMINATORS_H
#define BINARY_BLOCKS_DOMINATORS_H

#include <stddef.h>
#include <stdint.h>

struct arc {
	uint32_t from, to;
};

/*
 * The immediate dominator of each node, for the caller to free. The nodes are numbered up to and
 * including the root. One that the root does not reach has NONE.
 */
uint32_t *dominators_find(const struct arc *arcs, size_t count, uint32_t root);

#endif
