/* The part of a call graph that is worth a picture. */
#ifndef REPORT_SUBGRAPH_H
#define REPORT_SUBGRAPH_H

#include <stdio.h>

#include "report/hot-functions.h"

struct arrow {
	node_id caller, callee;
	uint64_t count; /* of the last call on the way */
	size_t skipped; /* functions between the two that are not drawn */
	bool leading;	/* it is the callee's main way in, and so shapes the picture */
};

struct sketch {
	const struct heat *heat;
	bool *shown; /* by node */
	struct arrow *arrows;
	size_t arrow_count, arrow_capacity;
};

/* The hottest functions, and the places where the main paths to them fork. */
void sketch_hottest(struct sketch *sketch, const struct heat *heat, size_t most);
/* One function, and its busiest callers and callees: at most that many of each. */
void sketch_around(struct sketch *sketch, const struct heat *heat, node_id function, size_t most);
void sketch_everything(struct sketch *sketch, const struct heat *heat);
void sketch_release(struct sketch *sketch);

/* The width of names is as label_function takes it. */
void sketch_write_dot(const struct sketch *sketch, size_t name_width, FILE *stream);

#endif
