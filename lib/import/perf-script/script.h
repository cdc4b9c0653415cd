/* Reading the text that perf script writes. */
#ifndef IMPORT_PERF_SCRIPT_SCRIPT_H
#define IMPORT_PERF_SCRIPT_SCRIPT_H

#include "base/input.h"
#include "import/perf-script/frame-counts.h"
#include "sampling/event-choice.h"
#include "sampling/sampler.h"

/* The module of text that names none, unless --binary does. */
#define MODULE_UNNAMED "unknown"

enum {
	LIMIT_FRAMES = 1 << 16 /* in one sample */
};

/*
 * Counts the samples of the chosen event into counts. The sampler gets the totals, and the
 * modules with their costs but no address counts. Fails if there is no sample at all.
 */
bool script_read(struct input *input, struct sampler *sampler, struct event_choice *choice,
		 struct frame_counts *counts, struct error *error);

#endif
