/* Pairing a profile's functions with those of another build, whose names may have changed. */
#ifndef ORDER_RENAMES_H
#define ORDER_RENAMES_H

#include "binary/binary.h"
#include "profile/graph.h"

struct renames {
	const struct graph *old;
	const struct binary *build;
	node_id *old_nodes;	 /* for each of the build's functions; NONE for a new one */
	uint32_t *new_functions; /* for each node, a function of the build; NONE if it is gone */
	bool *unchanged; /* for each node: whether the build has that name, with the same size */
	bool drifted;	 /* the build lacks so many names that it is of another release or kind */
};

/*
 * Follows exact names, then other clone and LTO suffixes, then other signatures and hashes. The
 * graph and the build outlive the result.
 */
void renames_init(struct renames *renames, const struct graph *old, const struct binary *build);
void renames_release(struct renames *renames);

#endif
