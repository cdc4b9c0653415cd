/* Apart from tally.c, so that a command which needs only these does not link libbfd. */
#include "import/common/address-counts.h"

#include <string.h>

#include "base/number.h"
#include "profile/symbol.h"

name_id profile_name_of(struct profile *profile, const struct symbol *function)
{
	return profile_name(profile, function->name, strlen(function->name));
}

void profile_mark_as_run(struct profile *profile, name_id function)
{
	const frame_id frame = profile_frame(profile, function);

	if (profile->frames[frame].facts.ran == NONE)
		profile->frames[frame].facts.ran = SHARE_ONE;
}

/* A share that was measured comes with a place in first-call order, and stays. */
static void omit_ran(struct frame *frame)
{
	if (frame->facts.first == NONE)
		frame->facts.ran = NONE;
}

void profile_omit_implied_ran(struct profile *profile)
{
	for (size_t i = 0; i < profile->frame_count; i++)
		if (profile->frames[i].total || profile->frames[i].head)
			omit_ran(&profile->frames[i]);
	for (size_t i = 0; i < profile->record_count; i++)
		if (profile->records[i].count)
			omit_ran(&profile->frames[profile_outermost(profile,
								    profile->records[i].frame)]);
}

void profile_add_entries(struct profile *profile, frame_id caller, struct location site,
			 name_id callee, uint64_t count)
{
	if (symbol_is_cold_part(names_text(profile->names, callee))) {
		if (count)
			profile_mark_as_run(profile, callee);
	} else if (caller != NONE) {
		profile_add_call(profile, caller, site, callee, count);
	} else if (count) {
		const frame_id frame = profile_frame(profile, callee);

		profile->frames[frame].head = count_add(profile->frames[frame].head, count);
	}
}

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
