/*
 * The counts of perf script text, by the frames as they were printed. What those mean in a
 * binary is settled afterwards, by import/perf-script/resolve.h, once all of them can be checked
 * against it.
 */
#ifndef IMPORT_PERF_SCRIPT_FRAME_COUNTS_H
#define IMPORT_PERF_SCRIPT_FRAME_COUNTS_H

#include "base/group-by.h"
#include "import/perf-script/syntax.h"
#include "sampling/module.h"

/* Where an address was printed. Its meaning differs between these, and between perf's releases. */
enum origin {
	ORIGIN_CHAIN,
	ORIGIN_SAMPLE,
	ORIGIN_BRANCH,
	ORIGIN_MAPPING, /* a file offset for certain, worked out from a PERF_RECORD_MMAP line */
	ORIGIN_SYMBOL,	/* brstacksym has no address */
	ORIGINS
};

/* One distinct printed frame. */
struct point {
	struct module *module; /* NULL until one is guessed, if none was printed */
	uint64_t address, cost;
	name_id symbol; /* or NONE */
	uint32_t offset;
	enum origin origin;
	bool inlined, guessed;
	bool seen;	    /* it was sampled or interrupted, or is one end of a branch */
	uint32_t function;  /* the first point with this module, symbol and start */
	uint32_t last_call; /* as a site: the entry of calls that it last added to */
};

/* Starts zeroed. */
struct frame_counts {
	struct names symbols;
	struct point *points;
	size_t count, capacity;
	struct index index;
	struct map functions;

	/* All keyed by positions in points. */
	struct map calls;	 /* return address, and the callee's function or NONE */
	struct map branches;	 /* from and to */
	struct map ranges;	 /* one branch's target, and the next branch */
	struct edge_dedup dedup; /* of calls */

	/* Positions in those arrays by module number plus 1. An edge has its source's module. */
	struct groups module_points, module_calls, module_branches;
};

/* Finds or adds a point. */
uint32_t frame_counts_point(struct frame_counts *counts, const struct printed_frame *frame,
			    struct module *module, enum origin origin);
/* Gives a point the module that it was printed without. */
void frame_counts_guess(struct frame_counts *counts, uint32_t point, struct module *module);
/* Adds weight to a call, but only once for each stack; see sampling/edge-dedup.h. */
void frame_counts_call(struct frame_counts *counts, uint32_t site, uint32_t callee, uint64_t weight,
		       uint64_t stack);
/* Makes the groups, once everything has been counted. */
void frame_counts_group(struct frame_counts *counts, size_t module_count);
/* Zeroes the counts, and keeps the points. */
void frame_counts_reset(struct frame_counts *counts);
void frame_counts_release(struct frame_counts *counts);

#endif
