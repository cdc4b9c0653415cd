#include "import/perf-script/frame-counts.h"

#include <stdlib.h>

#include "base/alloc.h"

static bool same_point(const struct point *a, const struct point *b)
{
	return (a->guessed ? NULL : a->module) == b->module && a->address == b->address &&
	       a->symbol == b->symbol && a->offset == b->offset && a->origin == b->origin &&
	       a->inlined == b->inlined;
}

/* Overloads print alike, and only where they start tells them apart. */
static void set_function(struct printed *printed, uint32_t position)
{
	struct point *point = &printed->points[position];

	point->function = position;
	if (point->symbol == NONE || point->offset == NO_OFFSET || !point->module)
		return;

	uint64_t *first =
		map_at(&printed->functions, (uint64_t)point->module->number << 32 | point->symbol,
		       point->address - point->offset);

	if (!*first)
		*first = position + UINT64_C(1);
	point->function = (uint32_t)(*first - 1);
}

uint32_t printed_point(struct printed *printed, const struct printed_frame *frame,
		       struct module *module, enum origin origin)
{
	const size_t length = slice_length(frame->symbol);
	const struct point point = {
		.module = module,
		.address = frame->address,
		.symbol = length ? names_intern(&printed->symbols, frame->symbol.start, length)
				 : NONE,
		.offset = frame->offset,
		.origin = origin,
		.inlined = frame->inlined,
	};
	const uint64_t key[] = {module ? module->number : NONE, point.address, point.symbol,
				point.offset};
	struct probe probe = index_probe(&printed->index, hash_bytes(key, sizeof key));

	for (uint32_t at; index_next(&printed->index, &probe, &at);)
		if (same_point(&printed->points[at], &point))
			return at;
	GROW(printed->points, printed->capacity, printed->count + 1);
	printed->points[printed->count] = point;
	set_function(printed, (uint32_t)printed->count);
	return index_insert(&printed->index, &probe, printed->count++);
}

void printed_guess(struct printed *printed, uint32_t point, struct module *module)
{
	printed->points[point].module = module;
	printed->points[point].guessed = true;
	set_function(printed, point);
}

void printed_call(struct printed *printed, uint32_t site, uint32_t callee, uint64_t weight,
		  uint64_t stamp)
{
	struct point *from = &printed->points[site];
	const struct point *to = &printed->points[callee];
	const uint32_t function = to->module == from->module ? to->function : NONE;
	const struct map_entry *last = from->last_call < printed->calls.count
					       ? &printed->calls.entries[from->last_call]
					       : NULL;

	if (!last || last->a != site || last->b != function)
		from->last_call = stamps_find(&printed->stamps, &printed->calls, site, function);
	stamps_add(&printed->stamps, &printed->calls, from->last_call, weight, stamp);
}

void printed_reset(struct printed *printed)
{
	map_reset(&printed->costs);
	map_reset(&printed->calls);
	map_reset(&printed->branches);
}

void printed_release(struct printed *printed)
{
	names_release(&printed->symbols);
	free(printed->points);
	index_release(&printed->index);
	map_release(&printed->functions);
	map_release(&printed->costs);
	map_release(&printed->calls);
	map_release(&printed->branches);
	free(printed->stamps.last);
}
