/* What counts as a minority of the weight, for both kinds of consensus. */
#ifndef MERGE_MINORITY_H
#define MERGE_MINORITY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
	MINORITY_PARTS = 7
};

/* An eighth of the weight is a minority, with some room to spare. One of seven equals is not. */
static inline bool is_minority(uint64_t weight, uint64_t total)
{
	return total && weight <= (total - 1) / MINORITY_PARTS;
}

/* At least a quarter of the total, so that a false eighth is at most half of it. */
static inline bool is_quorum(uint64_t weight, uint64_t total)
{
	return weight >= total - total * 3 / 4;
}

struct weighted_value {
	uint64_t value, weight;
};

/*
 * The greatest value that at least 1 in parts of the weight reaches, or 0 if nothing weighs
 * anything. With MINORITY_PARTS, no minority can raise it past the others' values. Sorts the
 * values.
 */
uint64_t upper_quantile(struct weighted_value *values, size_t count, uint64_t parts);

#endif
