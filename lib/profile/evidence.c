#include "profile/evidence.h"

#include "base/alloc.h"
#include "base/number.h"

/* What one sample adds to a cost that is in nanoseconds or cycles. */
enum {
	SHORTEST_PERIOD = 10000,
	USUAL_PERIOD = 1000000,
	LONGEST_PERIOD = 10000000,
};

static bool is_one_of(const struct meta *meta, const char *key, const char *const *values)
{
	const char *json = meta_get(meta, key);

	for (; json && *values; values++)
		if (equal(json, *values))
			return true;
	return false;
}

#define IS_ONE_OF(meta, key, ...) is_one_of(meta, key, (const char *const[]){__VA_ARGS__, NULL})

static uint64_t greatest_common_divisor(uint64_t a, uint64_t b)
{
	while (b) {
		const uint64_t rest = a % b;

		a = b;
		b = rest;
	}
	return a;
}

/*
 * A fixed period divides every cost. Where none does, either each sample counted 1, or the period
 * varied and varying_period stands in for it.
 */
static uint64_t estimate(const struct profile *profile, uint64_t varying_period)
{
	uint128 total = uint128_of(0);
	uint64_t period = 0, sampled_functions = 0;

	for (size_t i = 0; i < profile->frame_count; i++) {
		const struct frame *frame = &profile->frames[i];

		if (frame->parent == NONE && frame->total) {
			total = uint128_add(total, uint128_of(frame->total));
			period = greatest_common_divisor(frame->total, period);
			sampled_functions++;
		}
	}
	period = period < SHORTEST_PERIOD  ? varying_period
		 : period > LONGEST_PERIOD ? LONGEST_PERIOD
					   : period;

	const uint64_t samples = count_divide(total, uint128_of(period));

	return samples > sampled_functions ? samples : sampled_functions;
}

uint64_t profile_evidence(const struct profile *profile)
{
	const struct meta *meta = &profile->meta;
	uint64_t samples;

	if (meta_samples(meta, &samples))
		return samples;
	if (IS_ONE_OF(meta, "costs", "\"samples\"", "\"ticks\"", "\"hits\"") ||
	    IS_ONE_OF(meta, "profiler", "\"gmon\"", "\"eu-stackprof\""))
		return estimate(profile, 1);
	if (IS_ONE_OF(meta, "costs", "\"cpu-clock\"", "\"task-clock\"", "\"cycles\"",
		      "\"nanoseconds\"") ||
	    IS_ONE_OF(meta, "profiler", "\"perf\""))
		return estimate(profile, USUAL_PERIOD);
	return EVIDENCE_EXACT;
}

void profile_estimate_samples(struct profile *profile)
{
	const uint64_t evidence = profile_evidence(profile);

	if (evidence != EVIDENCE_EXACT)
		meta_set_count(&profile->meta, "samples", evidence);
}

uint64_t evidence_for_edges(const struct meta *meta, uint64_t evidence)
{
	return IS_ONE_OF(meta, "edges", "\"calls\"") ? EVIDENCE_EXACT : evidence;
}

uint64_t evidence_add(uint64_t a, uint64_t b)
{
	return a + b < a ? EVIDENCE_EXACT : a + b;
}
