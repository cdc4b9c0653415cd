#include "import/pprof/counts.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "import/common/source-locations.h"

/* Where a location's counts go. */
struct named_place {
	name_id function; /* the real one; NONE if it is nameless or in another binary */
	struct source_location source;
};

struct builder {
	const struct pprof_selection *selection;
	struct profile *profile;
	bool has_offsets;
	const char *demangled; /* an example */
};

static const char *function_of(struct builder *builder, const struct pprof_line *line)
{
	const char *name = names_text(&builder->selection->file->names, line->function);

	if (!builder->demangled && strstr(name, "::"))
		builder->demangled = name;
	return name;
}

/* A line before the declaration wraps around, as in import/common/source-locations.c. */
static struct location offset_of(struct builder *builder, const struct pprof_line *line)
{
	if (!builder->selection->lines || !line->number || !line->declared_at)
		return NO_LOCATION;
	builder->has_offsets = true;
	return (struct location){(uint32_t)(line->number - line->declared_at) & UINT16_MAX, 0};
}

static struct named_place place_of(struct builder *builder, const struct pprof_location *location)
{
	struct profile *profile = builder->profile;
	const struct pprof_line *innermost = &builder->selection->file->lines[location->first_line];
	const struct pprof_line *line = innermost + location->line_count - 1;
	frame_id frame = profile_function(profile, function_of(builder, line));
	const name_id function = profile->frames[frame].name;

	profile_mark_as_run(profile, function);
	for (; builder->selection->lines && line > innermost; line--)
		frame = profile_inlined(
			profile, frame, offset_of(builder, line),
			profile_inlined_name(profile, function_of(builder, line - 1)));
	return (struct named_place){function, {frame, offset_of(builder, line)}};
}

/* One for each location, for the caller to free. Only those on a stack are known to have run. */
static struct named_place *find_places(struct builder *builder)
{
	const struct pprof_selection *selection = builder->selection;
	const struct pprof_file *file = selection->file;
	struct named_place *places = xcalloc(file->location_count, sizeof *places);

	for (size_t i = 0; i < file->location_count; i++)
		places[i].function = NONE;
	for (size_t i = 0; i < file->step_count; i++) {
		const uint32_t at = file->steps[i];

		if (places[at].function == NONE && selection->owners[at] == selection->module &&
		    file->locations[at].line_count)
			places[at] = place_of(builder, &file->locations[at]);
	}
	return places;
}

static void add_calls(const struct pprof_file *file, const struct named_place *places,
		      struct profile *profile)
{
	struct map calls = {0}; /* the caller's location, the callee's name */
	struct edge_dedup dedup = {0};

	for (size_t i = 0; i < file->stack_count; i++) {
		const uint32_t *steps = &file->steps[file->stacks[i].first_step];

		for (size_t depth = 1; depth < file->stacks[i].depth; depth++) {
			const name_id callee = places[steps[depth - 1]].function;

			if (callee != NONE && places[steps[depth]].function != NONE)
				edge_dedup_add(
					&dedup, &calls,
					edge_dedup_find(&dedup, &calls, steps[depth], callee),
					file->stacks[i].weight, i + 1);
		}
	}
	for (size_t i = 0; i < calls.count; i++) {
		const struct map_entry *call = &calls.entries[i];
		const struct source_location *site = &places[call->a].source;

		profile_add_entries(profile, site->frame, site->location, (name_id)call->b,
				    call->value);
	}
	map_release(&calls);
	free(dedup.last);
}

uint64_t pprof_count_names(const struct pprof_selection *selection, struct profile *profile)
{
	const struct pprof_file *file = selection->file;
	struct builder builder = {.selection = selection, .profile = profile};
	struct named_place *places = find_places(&builder);
	uint64_t nameless = 0;

	for (size_t i = 0; i < file->stack_count; i++) {
		const uint32_t leaf = file->steps[file->stacks[i].first_step];
		const struct source_location *source = &places[leaf].source;

		if (places[leaf].function != NONE)
			profile_add_cost(profile, source->frame, source->location,
					 file->stacks[i].weight);
		else if (selection->owners[leaf] == selection->module)
			nameless = count_add(nameless, file->stacks[i].weight);
	}
	add_calls(file, places, profile);
	profile_omit_implied_ran(profile);
	meta_set_string(&profile->meta, "offsets", builder.has_offsets ? "lines" : "none");
	if (builder.demangled)
		diag_warn("%s: no linker will match its demangled names, such as %.80s; give "
			  "--binary the path of the binary with its symbols",
			  file->input, builder.demangled);
	free(places);
	return nameless;
}
