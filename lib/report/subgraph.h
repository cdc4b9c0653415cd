/* The part of a call graph that prof2dot draws. */
#ifndef REPORT_SUBGRAPH_H
#define REPORT_SUBGRAPH_H

#include <stdio.h>

#include "report/hot-functions.h"

struct arrow {
	node_id caller, callee;
	uint64_t count; /* of the last call on the way */
	size_t skipped; /* functions between the two that are not drawn */
	bool primary;	/* it is from the callee's busiest caller, and so shapes the picture */
};

struct subgraph {
	const struct hot_functions *hot;
	bool *shown; /* by node */
	struct arrow *arrows;
	size_t arrow_count, arrow_capacity;
};

/* The hottest functions, and the places where the main paths to them fork. */
void subgraph_hottest(struct subgraph *subgraph, const struct hot_functions *hot, size_t most);
/* One function, and its busiest callers and callees: at most that many of each. */
void subgraph_around(struct subgraph *subgraph, const struct hot_functions *hot, node_id function,
		     size_t most);
void subgraph_everything(struct subgraph *subgraph, const struct hot_functions *hot);
void subgraph_release(struct subgraph *subgraph);

/* The width of names is as label_function takes it. */
void subgraph_write_dot(const struct subgraph *subgraph, size_t name_width, FILE *stream);

#endif
