/* A set of process ids that has no pointers, so that it can lie in shared memory. */
#ifndef RECORD_PID_SET_H
#define RECORD_PID_SET_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum {
	PID_LIMIT = 1 << 22 /* the highest that kernel.pid_max can be */
};

/* Starts zeroed. */
struct pid_set {
	uint64_t words[PID_LIMIT / 64];
};

/* The set may be NULL. */
static inline void pid_set_put(struct pid_set *set, pid_t id, bool member)
{
	const uint64_t bit = UINT64_C(1) << id % 64;

	if (set)
		set->words[id / 64] = (set->words[id / 64] & ~bit) | (member ? bit : 0);
}

/* The lowest member above the id, or 0. */
static inline pid_t pid_set_next(const struct pid_set *set, pid_t id)
{
	for (id++; id < PID_LIMIT; id += 64 - id % 64) {
		const uint64_t rest = set->words[id / 64] >> id % 64;

		if (rest)
			return id + __builtin_ctzll(rest);
	}
	return 0;
}

#endif
