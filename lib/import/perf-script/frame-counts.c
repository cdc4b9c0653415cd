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
static void set_function(struct frame_counts *counts, uint32_t position)
{
	struct point *point = &counts->points[position];

	point->function = position;
	if (point->symbol == NONE || point->offset == NO_OFFSET || !point->module)
		return;

	uint64_t *first =
		map_at(&counts->functions, (uint64_t)point->module->number << 32 | point->symbol,
		       point->address - point->offset);

	if (!*first)
		*first = position + UINT64_C(1);
	point->function = (uint32_t)(*first - 1);
}

uint32_t frame_counts_point(struct frame_counts *counts, const struct printed_frame *frame,
			    struct module *module, enum origin origin)
{
	const size_t length = slice_length(frame->symbol);
	const struct point point = {
		.module = module,
		.address = frame->address,
		.symbol =
			length ? names_intern(&counts->symbols, frame->symbol.start, length) : NONE,
		.offset = frame->offset,
		.origin = origin,
		.inlined = frame->inlined,
	};
	const uint64_t key[] = {module ? module->number : NONE, point.address, point.symbol,
				point.offset};
	struct probe probe = index_probe(&counts->index, hash_bytes(key, sizeof key));

	for (uint32_t at; index_next(&counts->index, &probe, &at);)
		if (same_point(&counts->points[at], &point))
			return at;
	GROW(counts->points, counts->capacity, counts->count + 1);
	counts->points[counts->count] = point;
	set_function(counts, (uint32_t)counts->count);
	return index_insert(&counts->index, &probe, counts->count++);
}

void frame_counts_guess(struct frame_counts *counts, uint32_t point, struct module *module)
{
	counts->points[point].module = module;
	counts->points[point].guessed = true;
	set_function(counts, point);
}

void frame_counts_call(struct frame_counts *counts, uint32_t site, uint32_t callee, uint64_t weight,
		       uint64_t stack)
{
	struct point *from = &counts->points[site];
	const struct point *to = &counts->points[callee];
	const uint32_t function = to->module == from->module ? to->function : NONE;
	const struct map_entry *last = from->last_call < counts->calls.count
					       ? &counts->calls.entries[from->last_call]
					       : NULL;

	if (!last || last->a != site || last->b != function)
		from->last_call = edge_dedup_find(&counts->dedup, &counts->calls, site, function);
	edge_dedup_add(&counts->dedup, &counts->calls, from->last_call, weight, stack);
}

/* A point of a skipped sample may have no module. Its key is 0, and a module's its number + 1. */
static size_t key_of_point(const void *context, size_t position)
{
	const struct frame_counts *counts = context;
	const struct module *module = counts->points[position].module;

	return module ? module->number + (size_t)1 : 0;
}

static size_t key_of_call(const void *context, size_t position)
{
	const struct frame_counts *counts = context;

	return key_of_point(counts, (size_t)counts->calls.entries[position].a);
}

static size_t key_of_branch(const void *context, size_t position)
{
	const struct frame_counts *counts = context;

	return key_of_point(counts, (size_t)counts->branches.entries[position].a);
}

void frame_counts_group(struct frame_counts *counts, size_t module_count)
{
	const size_t keys = module_count + 1;

	groups_init(&counts->module_points, keys, counts->count, key_of_point, counts);
	groups_init(&counts->module_calls, keys, counts->calls.count, key_of_call, counts);
	groups_init(&counts->module_branches, keys, counts->branches.count, key_of_branch, counts);
}

void frame_counts_reset(struct frame_counts *counts)
{
	for (size_t i = 0; i < counts->count; i++) {
		counts->points[i].cost = 0;
		counts->points[i].seen = false;
	}
	map_reset(&counts->calls);
	map_reset(&counts->branches);
	map_reset(&counts->ranges);
}

void frame_counts_release(struct frame_counts *counts)
{
	names_release(&counts->symbols);
	free(counts->points);
	index_release(&counts->index);
	map_release(&counts->functions);
	map_release(&counts->calls);
	map_release(&counts->branches);
	map_release(&counts->ranges);
	free(counts->dedup.last);
	groups_release(&counts->module_points);
	groups_release(&counts->module_calls);
	groups_release(&counts->module_branches);
}
