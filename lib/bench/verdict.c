#include "bench/verdict.h"

/* The chance that noise makes anything at all seem worse. The manual promises twice this. */
#define FALSE_ALARMS 0.005

/* Bonferroni's correction: the comparisons share that chance equally. */
static double risk(const struct judge *judge)
{
	const struct benchmark_options *options = &judge->benchmark->options;
	const size_t states = options->skips[CACHE_WARM] || options->skips[CACHE_COLD] ? 1 : 2;

	return FALSE_ALARMS / (double)((options->commands.count - 1) * states * QUANTITIES);
}

double judge_confidence(const struct judge *judge)
{
	return 1 - 2 * risk(judge);
}

struct comparison judge_quantity(const struct judge *judge, size_t contender,
				 enum cache_state state, enum quantity quantity)
{
	const struct benchmark *benchmark = judge->benchmark;
	const struct ratio ratio =
		paired_ratio(benchmark_values(benchmark, contender, state, quantity),
			     benchmark_values(benchmark, 0, state, quantity),
			     benchmark->options.runs, risk(judge));

	if (ratio.low <= 1)
		return (struct comparison){ratio,
					   ratio.high < 1 ? VERDICT_BETTER : VERDICT_NO_DIFFERENCE};
	return (struct comparison){ratio, ratio.median > 1 + judge->threshold
						  ? VERDICT_WORSE
						  : VERDICT_SLIGHTLY_WORSE};
}

static enum verdict graver(enum verdict a, enum verdict b)
{
	return a > b ? a : b;
}

/* A loss within the threshold is shown, but has no say in the verdict on the whole. */
enum verdict judge_contender(const struct judge *judge, size_t contender)
{
	enum verdict all = VERDICT_NO_DIFFERENCE;

	for (enum cache_state state = 0; state < CACHE_STATES; state++) {
		if (judge->benchmark->options.skips[state])
			continue;
		for (enum quantity quantity = 0; quantity < QUANTITIES; quantity++) {
			const enum verdict one =
				judge_quantity(judge, contender, state, quantity).verdict;

			if (one != VERDICT_SLIGHTLY_WORSE)
				all = graver(all, one);
		}
	}
	return all;
}

enum verdict judge_all(const struct judge *judge)
{
	enum verdict all = VERDICT_NO_DIFFERENCE;

	for (size_t i = 1; i < judge->benchmark->options.commands.count; i++)
		all = graver(all, judge_contender(judge, i));
	return all;
}
