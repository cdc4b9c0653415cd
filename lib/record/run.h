/* One run: from an exec to the exit of the last process that was forked without another. */
#ifndef RECORD_RUN_H
#define RECORD_RUN_H

#include "record/targets.h"

/* The functions of one target that the run has entered. */
struct run_coverage {
	struct target *target;
	bool *entered; /* for each of its functions */
	uint32_t *order;
	size_t count, capacity;
	struct run_coverage *next;
};

struct run {
	size_t holders;
	struct run_coverage *coverages;
};

struct run *run_new(void);
struct run *run_hold(struct run *run);
/* The last holder to let go adds the run to its targets' coverage. */
void run_drop(struct run *run);

/* Lasts as long as the run. */
struct run_coverage *run_coverage(struct run *run, struct target *target);
/* The function has not been entered before. site is 0 if the caller is unknown. */
void run_coverage_enter(struct run_coverage *covered, size_t function, uint64_t site);

#endif
