/* Pairing a profile's functions with those of a later build, whose names may have changed. */
#ifndef ORDER_RENAMES_H
#define ORDER_RENAMES_H

#include "binary/binary.h"
#include "profile/graph.h"

struct renames {
	node_id *old_nodes;	 /* for each of the build's functions; NONE for a new one */
	uint32_t *new_functions; /* for each node, a function of the build; NONE if it is gone */
	size_t ran, vanished;	 /* nodes that ran, and those of them whose names the build lacks */
};

/* Follows exact names, then other clone and LTO suffixes, then other signatures and hashes. */
void renames_init(struct renames *renames, const struct graph *old, const struct binary *build);
void renames_release(struct renames *renames);

#endif
