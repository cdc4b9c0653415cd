/* What the PERF_RECORD lines of perf script say about the addresses in its samples. */
#ifndef IMPORT_PERF_SCRIPT_MAPPINGS_H
#define IMPORT_PERF_SCRIPT_MAPPINGS_H

#include "import/perf-script/frame-counts.h"
#include "sampling/sampler.h"

/* Starts zeroed, but for the sampler, which holds the processes. */
struct text_mappings {
	struct sampler *sampler;
	struct map code_ends;  /* by module: the highest file offset that was mapped */
	struct spaces copies;  /* by module in place of pid: the offsets that hold moved code */
	struct module *wanted; /* the first mapped one that --binary matches, or NULL */
};

/* The text follows PERF_RECORD_. Records that say nothing about code are ignored. */
void text_mappings_add(struct text_mappings *mappings, const char *text);
/*
 * The mapping that turns the address of a frame into a file offset; NULL if there is none, or if
 * it may be an offset already. The module is the printed one, or NULL.
 */
const struct mapping *text_mappings_find(const struct text_mappings *mappings, uint32_t pid,
					 uint64_t address, const struct module *module,
					 enum origin origin);
/* Whether the module was mapped as far as this file offset. */
bool text_mappings_reach(const struct text_mappings *mappings, const struct module *module,
			 uint64_t offset);
void text_mappings_release(struct text_mappings *mappings);

#endif
