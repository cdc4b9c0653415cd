#include "record/run.h"

#include <stdlib.h>

#include "base/alloc.h"

struct run *run_new(void)
{
	return run_hold(xcalloc(1, sizeof(struct run)));
}

struct run *run_hold(struct run *run)
{
	run->holders++;
	return run;
}

static void add_coverage(const struct run_coverage *covered)
{
	const uint64_t last = covered->count > 1 ? covered->count - 1 : 1;

	covered->target->runs++;
	for (uint64_t place = 0; place < covered->count; place++) {
		struct coverage *coverage = &covered->target->coverage[covered->order[place]];

		coverage->runs++;
		coverage->places += (place * SHARE_ONE + last / 2) / last;
	}
}

void run_drop(struct run *run)
{
	if (--run->holders)
		return;
	for (struct run_coverage *covered = run->coverages, *next; covered; covered = next) {
		next = covered->next;
		add_coverage(covered);
		free(covered->entered);
		free(covered->order);
		free(covered);
	}
	free(run);
}

struct run_coverage *run_coverage(struct run *run, struct target *target)
{
	struct run_coverage *covered = run->coverages;

	while (covered && covered->target != target)
		covered = covered->next;
	if (!covered) {
		covered = xcalloc(1, sizeof *covered);
		covered->target = target;
		covered->entered = xcalloc(target->binary.function_count, sizeof *covered->entered);
		covered->next = run->coverages;
		run->coverages = covered;
	}
	return covered;
}

void run_coverage_enter(struct run_coverage *covered, size_t function, uint64_t site)
{
	struct target *target = covered->target;

	covered->entered[function] = true;
	GROW(covered->order, covered->capacity, covered->count + 1);
	covered->order[covered->count++] = (uint32_t)function;
	callees_ask(&target->callees, &target->binary, function);
	if (site)
		map_add(&target->first_calls, site, target->binary.functions[function].address, 1);
}
