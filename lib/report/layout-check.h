/* Checking a linked binary's layout against a profile. */
#ifndef REPORT_LAYOUT_CHECK_H
#define REPORT_LAYOUT_CHECK_H

#include "report/diagnosis.h"
#include "report/table.h"

struct layout_options {
	unsigned threshold; /* the percentage of functions that must be in order */
	uint64_t page_size; /* a power of two */
	const char *svg;    /* where to draw the page map, as output_open takes it; or NULL */
};

/*
 * Adds the check of a binary, which has at least one function, to a report. *cause becomes NULL if
 * it is ordered. Fails only if the map cannot be saved.
 */
bool layout_check(struct table *table, const struct profile *profile, const struct binary *binary,
		  struct layout_options options, const struct cause **cause, struct error *error);

#endif
