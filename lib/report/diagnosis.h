/* Whether a binary is ordered, and if not, the likeliest reason. */
#ifndef REPORT_DIAGNOSIS_H
#define REPORT_DIAGNOSIS_H

#include "report/placement.h"

struct cause {
	const char *key; /* for programs */
	const char *explanation, *remedy;
};

/*
 * NULL if the threshold's percentage of the functions is in order. The very build that was
 * profiled would have the expected number to judge.
 */
const struct cause *diagnose_layout(const struct placement *placement, const struct binary *binary,
				    size_t expected, unsigned threshold);

#endif
