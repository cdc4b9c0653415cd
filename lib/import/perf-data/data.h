/* Reading perf.data: a file, a pipe, or the directory that perf record --threads writes. */
#ifndef IMPORT_PERF_DATA_DATA_H
#define IMPORT_PERF_DATA_DATA_H

#include "base/input.h"
#include "sampling/event-choice.h"
#include "sampling/sampler.h"

/* Gives the sampler every sample of the chosen event. Fails if there is no sample at all. */
bool data_read(struct input *input, struct sampler *sampler, struct event_choice *choice,
	       struct error *error);

#endif
