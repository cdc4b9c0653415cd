#include "bench/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

/* The kernel counts time in microseconds, so 0 stands for less than this. */
#define LEAST_VALUE 1e-6
/* Memory is counted in steps, so a few rounds can agree exactly by chance. A ratio's logarithm. */
#define LEAST_RANGE 0.05

static int compare_doubles(const void *a, const void *b)
{
	return COMPARE(*(const double *)a, *(const double *)b);
}

static double sort_for_median(double *values, size_t count)
{
	sort_array(values, count, sizeof *values, compare_doubles);
	return (values[count / 2] + values[(count - 1) / 2]) / 2;
}

double median(const double *values, size_t count)
{
	double *copy = memcpy(xcalloc(count, sizeof *copy), values, count * sizeof *copy);
	const double result = sort_for_median(copy, count);

	free(copy);
	return result;
}

/* The sign test: the greatest k for which fewer than k heads have at most that chance. */
static size_t sign_test_rank(size_t tosses, double risk)
{
	double log_chance = -(double)tosses * M_LN2, tail = exp(log_chance);
	size_t rank = 0;

	while (tail <= risk) {
		rank++;
		log_chance += log((double)(tosses - rank + 1) / (double)rank);
		tail += exp(log_chance);
	}
	return rank;
}

/*
 * With few rounds, even all of them falling on one side is too likely, at 2^-n. If the noise has
 * one peak, they also keep a distance of c times their range with a chance of at most
 * (1 + c)^-(n - 1). This solves for c, and returns the factor that widens the range so much.
 */
static double widening(const double *sorted, size_t count, double risk)
{
	if (count == 1)
		return INFINITY;

	const double ranges = pow(pow(0.5, (double)count) / risk, 1 / (double)(count - 1)) - 1;

	return exp(ranges * fmax(log(sorted[count - 1] / sorted[0]), LEAST_RANGE));
}

struct ratio paired_ratio(const double *new, const double *old, size_t count, double risk)
{
	double *ratios = xcalloc(count, sizeof *ratios);

	for (size_t i = 0; i < count; i++)
		ratios[i] = fmax(new[i], LEAST_VALUE) / fmax(old[i], LEAST_VALUE);

	const double middle = sort_for_median(ratios, count);
	const size_t rank = sign_test_rank(count, risk), end = rank ? rank - 1 : 0;
	const double factor = rank ? 1 : widening(ratios, count, risk);
	const struct ratio ratio = {middle, ratios[end] / factor, ratios[count - 1 - end] * factor};

	free(ratios);
	return ratio;
}
