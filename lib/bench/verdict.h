/* Judging each command of a finished benchmark against the first. */
#ifndef BENCH_VERDICT_H
#define BENCH_VERDICT_H

#include <stdio.h>

#include "bench/benchmark.h"
#include "bench/statistics.h"

/* A verdict on several comparisons is the greatest of theirs. */
enum verdict {
	VERDICT_NO_DIFFERENCE,
	VERDICT_BETTER,
	VERDICT_SLIGHTLY_WORSE, /* beyond the noise, but within the threshold */
	VERDICT_WORSE,
};

struct judge {
	const struct benchmark *benchmark;
	double threshold; /* as a share */
};

struct comparison {
	struct ratio ratio;
	enum verdict verdict;
};

/* The chance that any one interval holds the true ratio. It grows with their number. */
double judge_confidence(const struct judge *judge);
struct comparison judge_quantity(const struct judge *judge, size_t contender,
				 enum cache_state state, enum quantity quantity);
enum verdict judge_contender(const struct judge *judge, size_t contender);
enum verdict judge_all(const struct judge *judge);

void judge_write_text(const struct judge *judge, FILE *stream);
void judge_write_json(const struct judge *judge, FILE *stream);

#endif
