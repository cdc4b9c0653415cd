#include "import/common/function-facts.h"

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

void profile_add_coverage(struct profile *profile, frame_id function, uint32_t ran, uint32_t first)
{
	struct facts *facts = &profile->frames[function].facts;

	if (facts->ran == NONE || ran > facts->ran || (ran == facts->ran && first < facts->first)) {
		facts->ran = ran;
		facts->first = first;
	}
}

void profile_add_block_functions(struct profile *profile, const struct binary *binary,
				 const struct covered_block *blocks, size_t count)
{
	const struct symbol *last = NULL;
	frame_id frame = NONE;

	for (size_t i = 0; i < count; i++) {
		const struct symbol *function =
			blocks[i].ran ? binary_function_at(binary, blocks[i].address) : NULL;

		if (!function || symbol_is_plt_stub(function))
			continue;
		if (function != last)
			frame = profile_function(profile, function->name);
		last = function;
		profile_add_coverage(profile, frame, blocks[i].ran, blocks[i].first);
	}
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
