#include "binary/blocks/dominators.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/hash-index.h"

/* A node's parent was reached before it. */
static uint32_t common_ancestor(const uint32_t *parent, const uint32_t *reached, uint32_t a,
				uint32_t b)
{
	while (a != b)
		if (reached[a] > reached[b])
			a = parent[a];
		else
			b = parent[b];
	return a;
}

/*
 * The iterative algorithm of Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm". In
 * place of reverse postorder it takes the arcs as given, which is nearly that for compiled code.
 */
uint32_t *dominators_find(const struct arc *arcs, size_t count, uint32_t root)
{
	uint32_t *parent = xcalloc((size_t)root + 1, sizeof *parent);
	uint32_t *reached = xcalloc((size_t)root + 1, sizeof *reached), clock = 0;

	for (size_t i = 0; i <= root; i++)
		parent[i] = NONE;
	reached[root] = ++clock;
	for (bool changed = true; changed;) {
		changed = false;
		for (const struct arc *arc = arcs; arc < arcs + count; arc++) {
			const uint32_t old = parent[arc->to];

			if (!reached[arc->from])
				continue;
			if (old == NONE)
				reached[arc->to] = ++clock;
			parent[arc->to] =
				old == NONE ? arc->from
					    : common_ancestor(parent, reached, old, arc->from);
			changed |= parent[arc->to] != old;
		}
	}
	free(reached);
	return parent;
}
