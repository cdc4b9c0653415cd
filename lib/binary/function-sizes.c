#include "binary/function-sizes.h"

#include <string.h>

#include "base/number.h"

void profile_set_sizes(struct profile *profile, const struct binary *binary)
{
	struct by_name sized = {0};

	for (size_t i = 0; i < binary->function_count; i++) {
		/* The names lie in another order than the functions. */
		if (i + PREFETCH_DISTANCE < binary->function_count) {
			__builtin_prefetch(binary->functions[i + PREFETCH_DISTANCE].name);
			__builtin_prefetch(binary->functions[i + PREFETCH_DISTANCE].name + 64);
		}

		const struct symbol *function = &binary->functions[i];
		const name_id name =
			names_find(profile->names, function->name, strlen(function->name));
		const frame_id frame = by_name_get(&profile->functions, name);

		if (frame == NONE)
			continue;

		uint64_t *size = &profile->frames[frame].facts.size;

		*size = count_add(by_name_get(&sized, name) == NONE ? 0 : *size, function->size);
		by_name_set(&sized, name, frame);
	}
	by_name_release(&sized);
}
