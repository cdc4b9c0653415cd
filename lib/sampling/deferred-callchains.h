/*
 * The samples that wait for their callers. With perf record --call-graph fp,defer a sample has a
 * cookie in their place, and one later record has them for all the samples with that cookie.
 */
#ifndef SAMPLING_DEFERRED_CALLCHAINS_H
#define SAMPLING_DEFERRED_CALLCHAINS_H

#include "base/pair-map.h"

enum {
	/* A record may never come. At this many cookies, the older half stop waiting. */
	LIMIT_COOKIES = 1 << 16
};

/* Sums over the samples with one cookie. */
struct waiting {
	uint64_t weight;
	/* Of the samples whose own address is deferred too, as in perf script's text. */
	uint64_t unplaced_weight, unplaced_samples;
};

/* Starts zeroed. */
struct deferred {
	struct map cookies; /* from a cookie and a thread to a position in waiting */
	struct waiting *waiting;
	size_t capacity;
};

void deferred_add(struct deferred *deferred, uint64_t cookie, uint32_t thread, uint64_t weight,
		  bool unplaced);
/* The sums, which are then forgotten; zeros if nothing waits. */
struct waiting deferred_take(struct deferred *deferred, uint64_t cookie, uint32_t thread);
/* Leaves it empty and ready for use. */
void deferred_release(struct deferred *deferred);

#endif
