/*
 * From the kernel's events to counts by module, for live samples and for recordings alike.
 *
 *	struct sampler sampler = {.processor = processor_native(), .modules.wanted = name};
 *	for each pass over the buffers:
 *		for each record:
 *			if (event_decode(&event, &layout, record))
 *				sampler_push(&sampler, &event);
 *		sampler_end_round(&sampler);
 *	sampler_end(&sampler);
 *
 * Then choose among module_cache_shares, and see module_binary and module_to_profile. A sample's
 * edges come from its branches if it has any, else from its call chain, else from unwinding
 * its registers and stack. Each sample weighs its period.
 */
#ifndef SAMPLING_SAMPLER_H
#define SAMPLING_SAMPLER_H

#include "sampling/address-space.h"
#include "sampling/count.h"
#include "sampling/deferred-callchains.h"
#include "sampling/reorder-queue.h"

/* Starts zeroed, but for the processor and the options of modules. It must not move. */
struct sampler {
	const struct processor *processor; /* NULL if stacks cannot be unwound */
	struct module_cache modules;
	struct spaces spaces;
	struct queue queue;
	struct deferred deferred;
	struct module *kernel, *unknown;
	uint64_t samples, lost;
	uint64_t stacks; /* walked so far, which is the latest stamp; see sampling/edge-dedup.h */
	/* The samples with each source of edges, and with a stack copy that was of no use. */
	uint64_t with_stack, with_branches, not_unwound;
};

/* Applies an event at once. Types that say nothing about code are ignored. */
void sampler_add(struct sampler *sampler, const struct event *event);

/* Applies a copy of an event in the order of time. Its layout must last until then. */
void sampler_push(struct sampler *sampler, const struct event *event);
void sampler_end_round(struct sampler *sampler);
/* Applies all that is waiting. */
void sampler_end(struct sampler *sampler);

/* Forgets the samples so far, and keeps the processes. */
void sampler_reset(struct sampler *sampler);
void sampler_release(struct sampler *sampler);

#endif
