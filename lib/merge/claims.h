/*
 * What a profile claims of each function's place in a layout: which function was entered just
 * before it, which called it first, and its fields. Honest runs of a program mostly agree on that.
 */
#ifndef MERGE_CLAIMS_H
#define MERGE_CLAIMS_H

#include "profile/graph.h"

/* Hashes of all the names' texts, for the caller to free. They are the same on any machine. */
uint64_t *claims_hash_names(const struct names *names);
/* A hash of each node's claim, for the caller to free. Only those of nodes with a first mean any.
 */
uint64_t *claims_of(const struct graph *graph, const uint64_t *name_hashes);

static inline bool has_claim(const struct node *node)
{
	return node->facts.ran && node->facts.first != NONE;
}

#endif
