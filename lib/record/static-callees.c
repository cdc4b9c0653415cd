#include "record/static-callees.h"

#include <stdlib.h>

#include "base/alloc.h"

void static_callees_request(struct static_callees *callees, const struct binary *binary,
			    size_t function)
{
	if (!callees->requested) {
		callees->requested = xcalloc(binary->function_count, sizeof *callees->requested);
		calls_init(&callees->calls, binary);
	}
	if (callees->requested[function])
		return;
	callees->requested[function] = true;
	GROW(callees->waiting, callees->waiting_capacity, callees->waiting_count + 1);
	callees->waiting[callees->waiting_count++] = (uint32_t)function;
}

size_t static_callees_find(struct static_callees *callees, size_t most)
{
	struct calls *calls = &callees->calls;
	size_t done = 0;

	for (; done < most && callees->waiting_count; done++) {
		const struct symbol *caller =
			&calls->binary->functions[callees->waiting[--callees->waiting_count]];

		for (size_t i = calls_find(calls, caller); i--;)
			*map_at(&callees->sites, caller->address, calls->found[i].callee->address) =
				calls->found[i].site;
	}
	return done;
}

void static_callees_release(struct static_callees *callees)
{
	if (callees->requested)
		calls_release(&callees->calls);
	map_release(&callees->sites);
	free(callees->requested);
	free(callees->waiting);
}
