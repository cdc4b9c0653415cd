#include "sampling/deferred-callchains.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/number.h"

static bool is_pending(const struct waiting *waiting)
{
	return waiting->weight || waiting->unplaced_samples;
}

static struct waiting *find_or_add(struct deferred *deferred, uint64_t cookie, uint64_t thread)
{
	const size_t known = deferred->cookies.count;
	uint64_t *position = map_at(&deferred->cookies, cookie, thread);

	if (deferred->cookies.count > known) {
		GROW(deferred->waiting, deferred->capacity, known + 1);
		deferred->waiting[known] = (struct waiting){0};
		*position = known;
	}
	return &deferred->waiting[*position];
}

/* A thread can sleep in the kernel while any number of other cookies come and go. */
static void compact(struct deferred *deferred)
{
	struct deferred kept = {0};
	size_t first = deferred->cookies.count;

	for (size_t pending = 0; first && pending < LIMIT_COOKIES / 2;)
		pending += is_pending(&deferred->waiting[--first]);
	for (size_t i = first; i < deferred->cookies.count; i++) {
		const struct map_entry *entry = &deferred->cookies.entries[i];

		if (is_pending(&deferred->waiting[i]))
			*find_or_add(&kept, entry->a, entry->b) = deferred->waiting[i];
	}
	deferred_release(deferred);
	*deferred = kept;
}

void deferred_add(struct deferred *deferred, uint64_t cookie, uint32_t thread, uint64_t weight,
		  bool unplaced)
{
	if (deferred->cookies.count == LIMIT_COOKIES)
		compact(deferred);

	struct waiting *waiting = find_or_add(deferred, cookie, thread);

	waiting->weight = count_add(waiting->weight, weight);
	waiting->unplaced_weight = count_add(waiting->unplaced_weight, unplaced ? weight : 0);
	waiting->unplaced_samples += unplaced;
}

struct waiting deferred_take(struct deferred *deferred, uint64_t cookie, uint32_t thread)
{
	const uint64_t *position = map_find(&deferred->cookies, cookie, thread);
	struct waiting taken = {0};

	if (position) {
		taken = deferred->waiting[*position];
		deferred->waiting[*position] = (struct waiting){0};
	}
	return taken;
}

void deferred_release(struct deferred *deferred)
{
	map_release(&deferred->cookies);
	free(deferred->waiting);
	*deferred = (struct deferred){0};
}
