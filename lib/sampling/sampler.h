/*
 * From the kernel's events to counts by module, for live samples and for recordings alike.
 * Give it the events in the order of time, which sampling/reorder-queue.h restores.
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
	struct deferred deferred;
	struct module *kernel, *unknown;
	uint64_t samples, lost;
	uint64_t stacks; /* walked so far, which numbers them; see sampling/edge-dedup.h */
	/* The samples with each source of edges, and with a stack copy that was of no use. */
	uint64_t with_stack, with_branches, not_unwound;
};

/* False for the events that say nothing about code, which sampler_add ignores. */
bool sampler_wants(const struct event *event);
void sampler_add(struct sampler *sampler, const struct event *event);
/* Forgets the samples so far, and keeps the processes. */
void sampler_reset(struct sampler *sampler);
void sampler_release(struct sampler *sampler);

#endif
