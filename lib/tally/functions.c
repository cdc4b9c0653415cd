/* Apart from tally.c, so that a command which needs only these does not link libbfd. */
#include "tally/tally.h"

#include <string.h>

#include "base/number.h"
#include "profile/symbol.h"

void profile_add_entries(struct profile *profile, frame_id caller, struct location site,
			 name_id callee, uint64_t count)
{
	const bool cold_part = symbol_is_cold_part(names_text(profile->names, callee));

	if (caller != NONE && !cold_part) {
		profile_add_call(profile, caller, site, callee, count);
	} else if (count) {
		const frame_id id = profile_frame(profile, callee);
		struct frame *frame = &profile->frames[id];

		if (!cold_part)
			frame->head = count_add(frame->head, count);
		else if (frame->facts.ran == NONE)
			frame->facts.ran = SHARE_ONE;
	}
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
