/* Medians of measurements, and how far a median of ratios can be trusted. */
#ifndef BENCH_STATISTICS_H
#define BENCH_STATISTICS_H

#include <stddef.h>

/* The ends are 0 and infinity where nothing can be said. */
struct ratio {
	double median, low, high;
};

double median(const double *values, size_t count);
/* The median of new[i] / old[i]. The true one is beyond either end with at most that chance. */
struct ratio paired_ratio(const double *new, const double *old, size_t count, double risk);

#endif
