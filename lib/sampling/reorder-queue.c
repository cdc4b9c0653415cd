#include "sampling/reorder-queue.h"

#include <stdlib.h>

#include "base/alloc.h"

struct queued {
	uint64_t time, arrival;
	struct event *event; /* followed by its record */
};

static bool before(const struct queued *a, const struct queued *b)
{
	return a->time != b->time ? a->time < b->time : a->arrival < b->arrival;
}

/* A short stack leaves most of its sample unused. */
static uint16_t used_size(const struct event *event)
{
	const struct extent stack = event->sample.stack;

	return event->type == PERF_RECORD_SAMPLE && stack.at ? (uint16_t)(stack.at + stack.count)
							     : event->size;
}

static struct event *copy_event(const struct event *event)
{
	const uint16_t size = used_size(event);
	struct event *copy = xmalloc(sizeof *copy + size);

	*copy = *event;
	copy->size = size;
	copy->record = memcpy(copy + 1, event->record, size);
	return copy;
}

void queue_push(struct queue *queue, const struct event *event)
{
	const struct queued added = {event->time, queue->arrivals++, copy_event(event)};
	size_t at = queue->count++;

	GROW(queue->heap, queue->capacity, queue->count);
	for (; at && before(&added, &queue->heap[(at - 1) / 2]); at = (at - 1) / 2)
		queue->heap[at] = queue->heap[(at - 1) / 2];
	queue->heap[at] = added;
	queue->bytes += sizeof *event + added.event->size;
	if (event->time > queue->newest)
		queue->newest = event->time;
}

void queue_end_round(struct queue *queue)
{
	queue->due = queue->newest_of_round;
	queue->newest_of_round = queue->newest;
}

void queue_end(struct queue *queue)
{
	queue->due = queue->newest;
}

static void remove_oldest(struct queue *queue)
{
	struct queued *heap = queue->heap;
	const struct queued last = heap[--queue->count];
	size_t at = 0;

	for (size_t child; (child = 2 * at + 1) < queue->count; at = child) {
		child += child + 1 < queue->count && before(&heap[child + 1], &heap[child]);
		if (!before(&heap[child], &last))
			break;
		heap[at] = heap[child];
	}
	heap[at] = last;
}

void queue_drop_samples(struct queue *queue)
{
	queue->first_sample = queue->arrivals;
}

const struct event *queue_take(struct queue *queue)
{
	free(queue->taken);
	queue->taken = NULL;
	if (!queue->count || (queue->heap->time > queue->due && queue->bytes <= LIMIT_QUEUE_BYTES))
		return NULL;
	queue->taken = queue->heap->event;
	queue->bytes -= sizeof *queue->taken + queue->taken->size;
	if (queue->taken->type == PERF_RECORD_SAMPLE && queue->heap->arrival < queue->first_sample)
		queue->taken->type = 0;
	remove_oldest(queue);
	return queue->taken;
}

void queue_release(struct queue *queue)
{
	for (size_t i = 0; i < queue->count; i++)
		free(queue->heap[i].event);
	free(queue->heap);
	free(queue->taken);
	*queue = (struct queue){0};
}
