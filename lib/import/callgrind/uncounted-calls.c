#include "import/callgrind/uncounted-calls.h"

void uncounted_add(struct map *uncounted, uint32_t caller, name_id module, name_id callee,
		   uint64_t cost)
{
	map_add(uncounted, caller, (uint64_t)module << 32 | callee, cost);
}

/* pprof writes no cob= line, so a name that the caller's module lacks is sought in the others. */
static name_id module_of(const struct name_counts *counts, const struct map *modules,
			 uint32_t caller, name_id callee)
{
	const name_id own = counts->functions[caller].module;
	const uint64_t *other = map_find(modules, callee, 0);

	return other && !map_find(&counts->positions, own, callee) ? (name_id)*other : own;
}

bool uncounted_resolve(const struct map *uncounted, struct name_counts *counts)
{
	const bool by_cost = uncounted->count && !counts->calls.count;
	struct map modules = {0}; /* name, 0: a module that has it */

	for (size_t i = 0; uncounted->count && i < counts->function_count; i++)
		*map_at(&modules, counts->functions[i].name, 0) = counts->functions[i].module;
	for (size_t i = 0; i < uncounted->count; i++) {
		const struct map_entry *call = &uncounted->entries[i];
		const uint32_t caller = (uint32_t)call->a;
		const name_id given = (name_id)(call->b >> 32), name = (name_id)call->b;
		const uint32_t callee = name_counts_function(
			counts, given == NONE ? module_of(counts, &modules, caller, name) : given,
			name);

		if (by_cost)
			map_add(&counts->calls, caller, callee, call->value ? call->value : 1);
		else if (!map_find(&counts->calls, caller, callee))
			map_add(&counts->calls, caller, callee, 1);
	}
	map_release(&modules);
	return by_cost;
}
