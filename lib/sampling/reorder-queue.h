/*
 * Putting events into the order of time. Each processor has its own buffer, so a sample can
 * arrive before the mapping that it needs. A round is one pass over all the buffers: whatever
 * is older than the newest event of the round before can no longer be overtaken.
 */
#ifndef SAMPLING_REORDER_QUEUE_H
#define SAMPLING_REORDER_QUEUE_H

#include "sampling/event.h"

enum {
	/* With more than this waiting, the oldest events leave without waiting for a round. */
	LIMIT_QUEUE_BYTES = 128 << 20
};

/* Starts zeroed. */
struct queue {
	struct queued *heap;
	size_t count, capacity, bytes;
	uint64_t arrivals, first_sample; /* samples that arrived before this one are dropped */
	uint64_t newest, newest_of_round;
	uint64_t due; /* events up to this time may leave */
	struct event *taken;
};

/* Copies the event and its record, but not its layout. */
void queue_push(struct queue *queue, const struct event *event);
void queue_end_round(struct queue *queue);
/* Lets everything that has been pushed leave. */
void queue_end(struct queue *queue);
/* The samples that are waiting will leave with type 0, which means nothing. */
void queue_drop_samples(struct queue *queue);
/* The oldest event that may leave, or NULL. It lasts until the next call. */
const struct event *queue_take(struct queue *queue);
void queue_release(struct queue *queue);

#endif
