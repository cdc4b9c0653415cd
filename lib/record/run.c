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

static void add_coverage(const struct visit *visit)
{
	const uint64_t last = visit->count > 1 ? visit->count - 1 : 1;

	visit->target->runs++;
	for (uint64_t place = 0; place < visit->count; place++) {
		struct coverage *coverage = &visit->target->coverage[visit->order[place]];

		coverage->runs++;
		coverage->places += (place * SHARE_ONE + last / 2) / last;
	}
}

void run_drop(struct run *run)
{
	if (--run->holders)
		return;
	for (struct visit *visit = run->visits, *next; visit; visit = next) {
		next = visit->next;
		add_coverage(visit);
		free(visit->entered);
		free(visit->order);
		free(visit);
	}
	free(run);
}

struct visit *run_visit(struct run *run, struct target *target)
{
	struct visit *visit = run->visits;

	while (visit && visit->target != target)
		visit = visit->next;
	if (!visit) {
		visit = xcalloc(1, sizeof *visit);
		visit->target = target;
		visit->entered = xcalloc(target->binary.function_count, sizeof *visit->entered);
		visit->next = run->visits;
		run->visits = visit;
	}
	return visit;
}

void visit_enter(struct visit *visit, size_t function, uint64_t site)
{
	struct target *target = visit->target;

	visit->entered[function] = true;
	GROW(visit->order, visit->capacity, visit->count + 1);
	visit->order[visit->count++] = (uint32_t)function;
	callees_ask(&target->callees, &target->binary, function);
	if (site)
		map_add(&target->first_calls, site, target->binary.functions[function].address, 1);
}
