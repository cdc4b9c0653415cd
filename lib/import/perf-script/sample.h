/* One sample of perf script text, while its lines are gathered. For import/perf-script/script.c. */
#ifndef IMPORT_PERF_SCRIPT_SAMPLE_H
#define IMPORT_PERF_SCRIPT_SAMPLE_H

#include "import/perf-script/mappings.h"

/*
 * Starts zeroed, but for sampler, mappings.sampler and counts. Between samples, the caller zeroes
 * frame_count, branch_count and cookie.
 */
struct text_sample {
	struct sampler *sampler;
	struct frame_counts *counts;
	struct text_mappings mappings;
	uint64_t period;
	uint64_t cookie;   /* of a deferred chain, or 0 */
	uint64_t unplaced; /* how many samples still wait for their address */
	uint32_t pid;
	uint32_t *frames;   /* points, innermost first */
	uint32_t *branches; /* points: from, to, from, to */
	size_t frame_count, frame_capacity, branch_count, branch_capacity;
	struct buffer path;
	struct module *module; /* of path, the last one that was looked up */
};

uint32_t text_sample_point(struct text_sample *sample, const struct printed_frame *frame,
			   enum origin origin);
void text_sample_add_frame(struct text_sample *sample, uint32_t position);
void text_sample_add_branch(struct text_sample *sample, const struct printed_branch *branch);
/* Notes what the text after PERF_RECORD_ means for the samples to come. */
void text_sample_add_record(struct text_sample *sample, const char *text);
/* Counts the sample, which must have a frame, a branch or a cookie. */
void text_sample_count(struct text_sample *sample);
/* Counts the frames as those of the earlier samples with the cookie. */
void text_sample_count_deferred(struct text_sample *sample);
void text_sample_release(struct text_sample *sample);

#endif
