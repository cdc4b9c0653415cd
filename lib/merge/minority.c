#include "merge/minority.h"

#include "base/alloc.h"

static int largest_first(const void *first, const void *second)
{
	const struct weighted_value *a = first, *b = second;

	return COMPARE(b->value, a->value);
}

uint64_t upper_quantile(struct weighted_value *values, size_t count, uint64_t parts)
{
	uint64_t total = 0, above = 0, value = 0;

	for (size_t i = 0; i < count; i++)
		total += values[i].weight;
	sort_array(values, count, sizeof *values, largest_first);
	for (size_t i = 0; above * parts < total; above += values[i++].weight)
		value = values[i].value;
	return value;
}
