#include "import/pc/trace.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "binary/debuginfo.h"
#include "binary/package.h"
#include "import/pc/function-table.h"
#include "profile/evidence.h"

static bool load_elf(struct trace *trace, const char *path, struct error *error)
{
	const struct binary *binary = &trace->binary;

	if (!binary_open_with_symbols(&trace->binary, path, error))
		return false;
	for (size_t i = 0; i < binary->function_count; i++) {
		const struct symbol *function = &binary->functions[i];

		ranges_add(
			&trace->ranges, function->address, function->address + function->size,
			names_intern(&trace->ranges.names, function->name, strlen(function->name)));
	}
	trace->thumb |= !binary_code_address(binary, 1);
	return true;
}

bool trace_load_functions(struct trace *trace, const char *path, struct error *error)
{
	struct input *input = input_open(path, error);
	const bool ok = input &&
			(input_starts_with(input, ELFMAG)
				 ? load_elf(trace, path, error)
				 : function_table_read(&trace->ranges, input, trace->thumb, error));
	char *dwarf = trace->lines && trace->binary.elf ? binary_find_dwarf(&trace->binary) : NULL;

	trace->lines = dwarf;
	ranges_cut(&trace->ranges);
	free(dwarf);
	input_close(input);
	return ok;
}

uint64_t trace_address(const struct trace *trace, uint64_t address)
{
	return (address - trace->offset) & ~(uint64_t)trace->thumb;
}

static const struct piece *count_hit(struct trace *trace, uint64_t address, uint64_t count)
{
	struct piece *piece = ranges_piece_at(&trace->ranges, trace_address(trace, address));

	trace->total = count_add(trace->total, count);
	if (piece) {
		piece->hits = count_add(piece->hits, count);
		return piece;
	}
	if (!trace->outside)
		trace->first_outside = address;
	trace->outside = count_add(trace->outside, count);
	return NULL;
}

void trace_hit(struct trace *trace, uint64_t address, uint64_t count)
{
	const struct piece *piece = count_hit(trace, address, count);

	if (trace->lines && count && piece && piece->cover == 1)
		address_counts_add_cost(&trace->counts, trace_address(trace, address), count);
}

void trace_call(struct trace *trace, uint64_t site, uint64_t callee, uint64_t count)
{
	const struct piece *to = count_hit(trace, callee, count);
	const struct piece *from = ranges_piece_at(&trace->ranges, trace_address(trace, site));

	trace->has_calls = true;
	if (!to || !count)
		return;
	if (trace->lines && from)
		address_counts_add_call(&trace->counts, trace_address(trace, site), to->start,
					count);
	else
		map_add(&trace->edges, from ? from->innermost : NONE, to->innermost, count);
}

bool trace_finish(struct trace *trace, const char *name, struct error *error)
{
	const struct ranges *ranges = &trace->ranges;
	bool any = false;

	ranges_share(&trace->ranges);
	for (const struct range *range = ranges->list; range < ranges->list + ranges->count;
	     range++) {
		any |= range->greatest != 0;
		if (range->greatest && range->end == ENDLESS)
			diag_warn("%s: %s has no length and nothing after it, so it gets every "
				  "address from %#" PRIx64 " up",
				  name, range_name(ranges, range), range->start);
	}
	if (!trace->total || !ranges->count)
		return fail(error, "%s: no address was counted", name);
	return any || fail(error,
			   "%s: none of the %" PRIu64 " hits is in a function: the first is at "
			   "%#" PRIx64 ", and the functions start at %#" PRIx64 "; see --offset",
			   name, trace->total, trace->first_outside, ranges->list->start);
}

static name_id name_of(const struct trace *trace, uint64_t range, struct profile *profile)
{
	const char *name = range_name(&trace->ranges, &trace->ranges.list[range]);

	return profile_name(profile, name, strlen(name));
}

static frame_id frame_of(const struct trace *trace, uint64_t range, struct profile *profile)
{
	return profile_frame(profile, name_of(trace, range, profile));
}

/* Leaves out the hits in trace->counts. A function that may have run is not rounded to 0. */
static void add_costs(const struct trace *trace, struct profile *profile)
{
	for (size_t i = 0; i < trace->ranges.count; i++) {
		const struct range *range = &trace->ranges.list[i];
		const uint64_t share = count_add(range->shared, range->shared_fraction >> 31);

		if (range->greatest)
			profile_add_cost(profile, frame_of(trace, i, profile), NO_LOCATION,
					 (share ? share : 1) - (trace->lines ? range->least : 0));
	}
}

static void add_edges(const struct trace *trace, struct profile *profile)
{
	for (size_t i = 0; i < trace->edges.count; i++) {
		const struct map_entry *edge = &trace->edges.entries[i];
		const frame_id caller = edge->a == NONE ? NONE : frame_of(trace, edge->a, profile);

		profile_add_entries(profile, caller, NO_LOCATION, name_of(trace, edge->b, profile),
				    edge->value);
	}
}

static void set_sizes(const struct trace *trace, struct profile *profile)
{
	for (size_t i = 0; i < trace->ranges.count; i++) {
		const struct range *range = &trace->ranges.list[i];
		const frame_id frame = by_name_get(&profile->functions, name_of(trace, i, profile));

		if (frame != NONE && range->end != ENDLESS)
			profile->frames[frame].facts.size = count_add(
				profile->frames[frame].facts.size, range->end - range->start);
	}
}

void trace_to_profile(const struct trace *trace, const char *name, struct profile *profile)
{
	if (trace->has_calls)
		add_edges(trace, profile);
	else
		add_costs(trace, profile);
	if (trace->binary.elf) {
		address_counts_to_profile(&trace->counts, &trace->binary, trace->lines, profile);
		binary_describe(&trace->binary, PACKAGE_IF_INSTALLED, &profile->meta);
	} else {
		set_sizes(trace, profile);
	}
	profile_set_origin(profile, "pc2prof", trace->has_calls ? NULL : "hits",
			   trace->has_calls ? "calls" : NULL);
	profile_estimate_samples(profile);
	if (trace->outside)
		diag_warn("%s: %" PRIu64 " of %" PRIu64 " %s no function, such as %#" PRIx64, name,
			  trace->outside, trace->total,
			  trace->has_calls ? "calls are to" : "hits are in", trace->first_outside);
}

void trace_release(struct trace *trace)
{
	binary_release(&trace->binary);
	ranges_release(&trace->ranges);
	map_release(&trace->edges);
	address_counts_release(&trace->counts);
}
