/* Running several commands by turns, with their files in memory and without. */
#ifndef BENCH_BENCHMARK_H
#define BENCH_BENCHMARK_H

#include "bench/run.h"

enum cache_state {
	CACHE_WARM,
	CACHE_COLD,
	CACHE_STATES
};

struct benchmark_options {
	struct string_list commands;
	struct string_list names;	 /* of the first commands */
	struct string_list preparations; /* none, one for all commands, or one for each */
	struct string_list files;	 /* to evict; if none, those that each command maps */
	size_t runs, warmup;
	bool skips[CACHE_STATES];
	bool shows_errors;
	/* Called before each round; may be NULL. */
	void (*progress)(const char *stage, size_t round, size_t rounds);
};

struct contender {
	struct invocation command, preparation; /* the second may have no words */
	struct string_list evicted;
	struct string_list resident; /* its files that could not be evicted */
};

/* Starts zeroed, but for the options. */
struct benchmark {
	struct benchmark_options options;
	struct contender *contenders; /* one for each command */
	double *values;
	size_t value_bytes;
};

/* Stops at the first command that fails. */
bool benchmark_run(struct benchmark *benchmark, struct error *error);
/* One value for each round. */
double *benchmark_values(const struct benchmark *benchmark, size_t contender,
			 enum cache_state state, enum quantity quantity);
/* Releases the lists of the options too. */
void benchmark_release(struct benchmark *benchmark);

#endif
