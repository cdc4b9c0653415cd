/* Whether a binary is ordered, and if not, the likeliest reason. */
#ifndef REPORT_DIAGNOSIS_H
#define REPORT_DIAGNOSIS_H

#include "report/placement.h"

struct cause {
	const char *key; /* for programs */
	const char *explanation, *remedy;
};

/*
 * NULL if threshold percent of the functions are in order. expected is how many there would be to
 * judge in the very build that was profiled; far fewer mean another program.
 */
const struct cause *diagnosis_of_layout(const struct placement *placement, size_t expected,
					unsigned threshold);

#endif
