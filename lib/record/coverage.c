#include "record/coverage.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "record/asm-labels.h"

struct coverage *coverage_new(struct binary *binary)
{
	struct coverage *coverage = xcalloc(1, sizeof *coverage);

	coverage->has_doubtful_labels = !asm_labels_resolve(binary);
	coverage->functions = xcalloc(binary->function_count, sizeof *coverage->functions);
	coverage->addresses = xcalloc(binary->function_count, sizeof *coverage->addresses);
	for (size_t i = 0; i < binary->function_count; i++)
		if (symbol_is_surely_code(&binary->functions[i]))
			coverage->addresses[coverage->address_count++] =
				binary->functions[i].address;
	return coverage;
}

void coverage_mark_partial(struct coverage *coverage, const char *reason)
{
	if (!coverage)
		return;
	coverage->partial = true;
	if (!coverage->partial_reason)
		coverage->partial_reason = reason;
}

void coverage_free(struct coverage *coverage)
{
	if (!coverage)
		return;
	static_callees_release(&coverage->callees);
	map_release(&coverage->first_calls);
	free(coverage->functions);
	free(coverage->addresses);
	free(coverage);
}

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
	struct coverage *coverage = covered->module->coverage;
	const uint64_t last = covered->count > 1 ? covered->count - 1 : 1;

	coverage->runs++;
	for (uint64_t rank = 0; rank < covered->count; rank++) {
		struct function_coverage *function = &coverage->functions[covered->order[rank]];

		function->runs++;
		function->rank_sum += (rank * SHARE_ONE + last / 2) / last;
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

struct run_coverage *run_coverage(struct run *run, struct module *module)
{
	struct run_coverage *covered = run->coverages;

	while (covered && covered->module != module)
		covered = covered->next;
	if (!covered) {
		covered = xcalloc(1, sizeof *covered);
		covered->module = module;
		covered->entered = xcalloc(module->binary.function_count, sizeof *covered->entered);
		covered->next = run->coverages;
		run->coverages = covered;
	}
	return covered;
}

void run_coverage_enter(struct run_coverage *covered, size_t function, uint64_t site)
{
	struct module *module = covered->module;

	covered->entered[function] = true;
	GROW(covered->order, covered->capacity, covered->count + 1);
	covered->order[covered->count++] = (uint32_t)function;
	static_callees_request(&module->coverage->callees, &module->binary, function);
	if (site)
		map_add(&module->coverage->first_calls, site,
			module->binary.functions[function].address, 1);
}
