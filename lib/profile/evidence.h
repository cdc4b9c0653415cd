/* How many samples lie behind a profile's counts, and the say that this gives it in a consensus. */
#ifndef PROFILE_EVIDENCE_H
#define PROFILE_EVIDENCE_H

#include "profile/profile.h"

/* The evidence of counts that were not sampled. */
#define EVIDENCE_EXACT UINT64_MAX

/* A share of a tenth is then known to within a tenth of itself, and more samples add no say. */
enum {
	EVIDENCE_CAP = 1000
};

/* The header's samples. Without that key, an estimate if the costs were sampled. */
uint64_t profile_evidence(const struct profile *profile);
/* For a converter whose input does not tell the samples: sets the key to the estimate. */
void profile_estimate_samples(struct profile *profile);
/* The evidence for the edges, which some profilers count while they sample the costs. */
uint64_t evidence_for_edges(const struct meta *meta, uint64_t evidence);
/* The evidence of two profiles together. A sum with exact counts in it is exact. */
uint64_t evidence_add(uint64_t a, uint64_t b);

/* From 1 to EVIDENCE_CAP; it multiplies the weight. */
static inline uint64_t evidence_say(uint64_t evidence)
{
	return evidence > EVIDENCE_CAP ? EVIDENCE_CAP : evidence ? evidence : 1;
}

#endif
