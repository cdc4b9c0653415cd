#include "import/pc/ranges.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/binary-search.h"
#include "base/number.h"

/* The hits in all the pieces before one. A range's own are then a difference. */
struct sums {
	uint128 least, shared, greatest;
	uint64_t fractions;
};

void ranges_add(struct ranges *ranges, uint64_t start, uint64_t end, name_id name)
{
	if (start >= end)
		return;
	GROW(ranges->list, ranges->capacity, ranges->count + 1);
	ranges->list[ranges->count++] = (struct range){.start = start, .end = end, .name = name};
}

/* The outer before the inner. */
static int compare_ranges(const void *first, const void *second, void *names)
{
	const struct range *a = first, *b = second;

	if (a->start != b->start)
		return COMPARE(a->start, b->start);
	return a->end != b->end ? COMPARE(b->end, a->end) : names_compare(names, b->name, a->name);
}

static void drop_aliases(struct ranges *ranges)
{
	struct range *list = ranges->list;
	size_t kept = 0;

	sort_array_with(list, ranges->count, sizeof *list, compare_ranges, &ranges->names);
	for (size_t i = 0; i < ranges->count; i++)
		if (!kept || list[i].start != list[kept - 1].start ||
		    list[i].end != list[kept - 1].end)
			list[kept++] = list[i];
	ranges->count = kept;
}

void ranges_cut(struct ranges *ranges)
{
	drop_aliases(ranges);

	const struct range *list = ranges->list;
	const size_t count = ranges->count;
	uint64_t *ends = xcalloc(count, sizeof *ends);
	uint32_t *open = xcalloc(count, sizeof *open);

	for (size_t i = 0; i < count; i++)
		ends[i] = list[i].end;
	sort_array(ends, count, sizeof *ends, compare_uint64);
	ranges->pieces = xcalloc(2 * count, sizeof *ranges->pieces);
	for (size_t started = 0, ended = 0, depth = 0; ended < count;) {
		const uint64_t at = started < count && list[started].start < ends[ended]
					    ? list[started].start
					    : ends[ended];

		while (started < count && list[started].start == at)
			open[depth++] = (uint32_t)started++;
		while (ended < count && ends[ended] == at)
			ended++;
		while (depth && list[open[depth - 1]].end <= at)
			depth--;
		ranges->pieces[ranges->piece_count++] = (struct piece){
			at, 0, (uint32_t)(started - ended), depth ? open[depth - 1] : NONE};
	}
	free(open);
	free(ends);
}

static size_t pieces_up_to(const struct ranges *ranges, uint64_t address)
{
	return SEARCH_UP_TO(ranges->pieces, ranges->piece_count, start, address);
}

struct piece *ranges_piece_at(const struct ranges *ranges, uint64_t address)
{
	const size_t count = pieces_up_to(ranges, address);

	return count && ranges->pieces[count - 1].cover ? &ranges->pieces[count - 1] : NULL;
}

static struct sums add_piece(struct sums sums, const struct piece *piece)
{
	const uint64_t hits = piece->hits, cover = piece->cover;

	if (!cover)
		return sums;
	return (struct sums){uint128_add(sums.least, uint128_of(cover == 1 ? hits : 0)),
			     uint128_add(sums.shared, uint128_of(hits / cover)),
			     uint128_add(sums.greatest, uint128_of(hits)),
			     sums.fractions + (hits % cover << 32) / cover};
}

static uint64_t difference(uint128 after, uint128 before)
{
	return count_divide(uint128_subtract(after, before), uint128_of(1));
}

void ranges_share(struct ranges *ranges)
{
	struct sums *sums = xcalloc(ranges->piece_count + 1, sizeof *sums);

	for (size_t i = 0; i < ranges->piece_count; i++)
		sums[i + 1] = add_piece(sums[i], &ranges->pieces[i]);
	for (size_t i = 0; i < ranges->count; i++) {
		struct range *range = &ranges->list[i];
		const struct sums *before = &sums[pieces_up_to(ranges, range->start) - 1];
		const struct sums *after = &sums[pieces_up_to(ranges, range->end) - 1];
		const uint64_t fractions = after->fractions - before->fractions;

		range->least = difference(after->least, before->least);
		range->greatest = difference(after->greatest, before->greatest);
		range->shared =
			count_add(difference(after->shared, before->shared), fractions >> 32);
		range->shared_fraction = (uint32_t)fractions;
	}
	free(sums);
}

void ranges_release(struct ranges *ranges)
{
	free(ranges->list);
	free(ranges->pieces);
	names_release(&ranges->names);
	*ranges = (struct ranges){0};
}
