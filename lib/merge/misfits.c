#include "merge/misfits.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"

/* In first_inputs, for a function that several inputs ran. */
#define SEVERAL (NONE - 1)

enum {
	/* Different programs share a few functions, such as main and the C library's start-up. */
	LEAST_SHARED_ONE_IN = 5,
	/* A very short recording may well sample only functions that the others missed. */
	FEWEST_TO_JUDGE = 4,
};

void overlaps_add(struct overlaps *overlaps, const struct graph *graph, name_id source)
{
	struct overlap own = {.source = source};

	for (const struct node *at = graph->nodes; at < graph->nodes + graph->node_count; at++) {
		if (!at->facts.ran || at->facts.inlined)
			continue;

		const uint32_t first = by_name_get(&overlaps->first_inputs, at->name);

		own.functions++;
		own.shared += first != NONE;
		if (first == SEVERAL)
			continue;
		if (first != NONE)
			overlaps->inputs[first].shared++;
		by_name_set(&overlaps->first_inputs, at->name,
			    first == NONE ? overlaps->count : SEVERAL);
	}
	if (own.functions) {
		GROW(overlaps->inputs, overlaps->capacity, overlaps->count + 1);
		overlaps->inputs[overlaps->count++] = own;
	}
}

static int compare_sizes(const void *a, const void *b)
{
	return COMPARE(((const struct overlap *)a)->functions,
		       ((const struct overlap *)b)->functions);
}

static int compare_sources(const void *a, const void *b, void *names)
{
	return names_compare(*(const struct names **)names, ((const struct overlap *)a)->source,
			     ((const struct overlap *)b)->source);
}

struct overlap *misfits_find(const struct overlaps *overlaps, const struct names *names,
			     size_t *count)
{
	struct overlap *found = xcalloc(overlaps->count, sizeof *found);
	size_t fitting = 0;

	for (size_t i = 0; i < overlaps->count; i++)
		found[i] = overlaps->inputs[i];
	sort_array(found, overlaps->count, sizeof *found, compare_sizes);

	/* A complete profile among sampled ones can share no more functions than those have. */
	const uint32_t usual = overlaps->count ? found[overlaps->count / 2].functions : 0;

	*count = 0;
	for (const struct overlap *at = found; at < found + overlaps->count; at++) {
		if ((uint64_t)at->shared * LEAST_SHARED_ONE_IN >=
		    (at->functions < usual ? at->functions : usual))
			fitting++;
		else if (at->functions >= FEWEST_TO_JUDGE && at->source != NONE)
			found[(*count)++] = *at;
	}
	/* Unless most inputs agree, there is no telling which are wrong. */
	if (2 * fitting <= overlaps->count)
		*count = 0;
	sort_array_with(found, *count, sizeof *found, compare_sources, &names);
	return found;
}

void misfits_warn(const struct overlaps *overlaps, const struct names *names)
{
	size_t count;
	struct overlap *misfits = misfits_find(overlaps, names, &count);

	for (const struct overlap *at = misfits; at < misfits + count; at++)
		diag_warn("%s: fits none of the other profiles, which ran only %" PRIu32
			  " of its %" PRIu32 " functions; is it of another program?",
			  names_text(names, at->source), at->shared, at->functions);
	free(misfits);
}

void overlaps_release(struct overlaps *overlaps)
{
	free(overlaps->inputs);
	by_name_release(&overlaps->first_inputs);
	*overlaps = (struct overlaps){0};
}
