#include "tally/tally.h"

#include <string.h>

#include "base/number.h"
#include "profile/symbol.h"

static void add_call(const struct map_entry *call, const struct symbol *caller,
		     const struct symbol *callee, struct profile *profile)
{
	const frame_id frame = profile_function(profile, caller->name);
	const name_id target = profile_name(profile, callee->name, strlen(callee->name));

	/* A jump to the cold part is no call, but it shows that the part ran. */
	if (!symbol_is_cold_part(callee->name)) {
		profile_add_call(profile, frame, NO_LOCATION, target, call->value);
	} else if (call->value) {
		const frame_id part = profile_frame(profile, target);

		if (profile->frames[part].facts.ran == NONE)
			profile->frames[part].facts.ran = SHARE_ONE;
	}
}

struct tally_misses tally_to_profile(const struct tally *tally, const struct binary *binary,
				     bool lines, struct profile *profile)
{
	struct tally_misses misses = {0};

	(void)lines;
	for (size_t i = 0; i < tally->costs.count; i++) {
		const struct map_entry *cost = &tally->costs.entries[i];
		const struct symbol *function = binary_function_at(binary, cost->a);

		if (function)
			profile_add_cost(profile, profile_function(profile, function->name),
					 NO_LOCATION, cost->value);
		else
			misses.cost = count_add(misses.cost, cost->value);
	}
	for (size_t i = 0; i < tally->calls.count; i++) {
		const struct map_entry *call = &tally->calls.entries[i];
		const struct symbol *caller = binary_function_at(binary, call->a);
		const struct symbol *callee = binary_function_at(binary, call->b);

		if (caller && callee)
			add_call(call, caller, callee, profile);
		else
			misses.calls = count_add(misses.calls, call->value);
	}
	meta_set_string(&profile->meta, "offsets", "none");
	profile_set_sizes(profile, binary);
	return misses;
}

void tally_release(struct tally *tally)
{
	map_release(&tally->costs);
	map_release(&tally->calls);
}

void profile_set_sizes(struct profile *profile, const struct binary *binary)
{
	struct by_name sized = {0};

	for (size_t i = 0; i < binary->function_count; i++) {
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
