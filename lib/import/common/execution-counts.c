#include "import/common/execution-counts.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/number.h"
#include "binary/debuginfo.h"
#include "binary/function-sizes.h"
#include "import/common/inlined-functions.h"
#include "import/common/source-locations.h"
#include "profile/symbol.h"

struct builder {
	const struct execution_counts *counts;
	const struct binary *binary;
	struct profile *profile;
	struct source_locations locations;
	const struct symbol *function; /* the last one asked for, and its frame */
	frame_id frame;
};

void execution_counts_add_block(struct execution_counts *counts, struct covered_block block)
{
	GROW(counts->blocks, counts->block_capacity, counts->block_count + 1);
	counts->blocks[counts->block_count++] = block;
}

void execution_counts_add_blocks(struct execution_counts *counts,
				 const struct covered_block *blocks, size_t count,
				 const struct map *costs)
{
	for (size_t i = 0; i < count; i++)
		execution_counts_add_block(counts, blocks[i]);
	sort_array(counts->blocks, counts->block_count, sizeof *counts->blocks, compare_uint64);

	const size_t known = counts->block_count;

	for (size_t i = 0; i < costs->count; i++)
		if (!covered_block_at(counts->blocks, known, costs->entries[i].a))
			execution_counts_add_block(
				counts, (struct covered_block){costs->entries[i].a, 1, 0, NONE, 0});
	sort_array(counts->blocks, counts->block_count, sizeof *counts->blocks, compare_uint64);
}

/* NULL outside the functions that a link can order. */
static const struct symbol *function_at(const struct binary *binary, uint64_t address)
{
	const struct symbol *function = binary_function_at(binary, address);

	return function && !symbol_is_plt_stub(function) ? function : NULL;
}

/* A compiler knows no cold parts, so their lines go to their function. NONE if that did not run. */
static frame_id frame_at(struct builder *builder, uint64_t address)
{
	const struct symbol *function = function_at(builder->binary, address);

	if (function && function != builder->function) {
		const char *name = function->name;
		const size_t length = symbol_is_cold_part(name)
					      ? (size_t)(strstr(name, ".cold") - name)
					      : strlen(name);

		builder->function = function;
		builder->frame = by_name_get(&builder->profile->functions,
					     profile_name(builder->profile, name, length));
	}
	return function ? builder->frame : NONE;
}

static void list_functions(const struct builder *builder)
{
	const struct symbol *last = NULL;

	for (size_t i = 0; i < builder->counts->block_count; i++) {
		const struct covered_block *block = &builder->counts->blocks[i];
		const struct symbol *function =
			block->ran ? function_at(builder->binary, block->address) : NULL;

		if (function && function != last)
			profile_mark_as_run(builder->profile,
					    profile_name_of(builder->profile, last = function));
	}
}

/* Where each block and each line starts, and each call site; rising. */
static struct line_starts find_addresses(const struct builder *builder,
					 struct inline_reader *reader)
{
	const struct execution_counts *counts = builder->counts;
	struct line_starts starts = {0};
	const struct symbol *last = NULL;
	size_t kept = 0;

	for (size_t i = 0; reader && i < counts->block_count; i++) {
		const struct symbol *function =
			function_at(builder->binary, counts->blocks[i].address);

		if (function && function != last)
			inline_reader_line_starts(reader, last = function, &starts);
	}
	GROW(starts.addresses, starts.capacity,
	     starts.count + counts->block_count + counts->calls.count);
	for (size_t i = 0; i < counts->block_count; i++)
		starts.addresses[starts.count++] = counts->blocks[i].address;
	for (size_t i = 0; i < counts->calls.count; i++)
		starts.addresses[starts.count++] = counts->calls.entries[i].a;
	sort_array(starts.addresses, starts.count, sizeof *starts.addresses, compare_uint64);
	for (size_t i = 0; i < starts.count; i++)
		if (!kept || starts.addresses[i] != starts.addresses[kept - 1])
			starts.addresses[kept++] = starts.addresses[i];
	starts.count = kept;
	return starts;
}

static void raise_line(struct profile *profile, struct source_location place, uint64_t count)
{
	struct record *line = profile_record(
		profile, (struct record){place.frame, RECORD_COST, place.location, NONE, 0});

	line->count = MAX(line->count, count);
}

/* The code is of one line and one block. */
static void add_code(struct builder *builder, uint64_t address, uint64_t size, uint64_t count)
{
	struct profile *profile = builder->profile;
	const frame_id function = frame_at(builder, address);
	const bool has_line = source_locations_has(&builder->locations, address);

	if (function == NONE || !(has_line || count))
		return;

	const struct source_location place =
		source_locations_get(&builder->locations, profile, function, address);
	const uint64_t instructions =
		count_scale(count, MAX(size, INSTRUCTION_BYTES), INSTRUCTION_BYTES);

	if (has_line)
		raise_line(profile, place,
			   count_scale(count, source_locations_copies(&builder->locations, address),
				       1));
	for (frame_id frame = place.frame; frame != NONE; frame = profile->frames[frame].parent)
		profile->frames[frame].total =
			count_add(profile->frames[frame].total, instructions);
}

static void add_lines(struct builder *builder, const struct line_starts *starts)
{
	const struct execution_counts *counts = builder->counts;

	for (size_t i = 0; i < starts->count; i++) {
		const uint64_t address = starts->addresses[i];
		const uint64_t next = i + 1 < starts->count ? starts->addresses[i + 1] : UINT64_MAX;
		const struct covered_block *block =
			covered_block_at(counts->blocks, counts->block_count, address);

		if (block)
			add_code(builder, address,
				 MIN(next, block->address + block->size) - address, block->count);
	}
}

static void add_call(struct builder *builder, const struct map_entry *call)
{
	const struct execution_counts *counts = builder->counts;
	const struct symbol *callee = function_at(builder->binary, call->b);
	const struct covered_block *block =
		covered_block_at(counts->blocks, counts->block_count, call->a);
	const frame_id caller = frame_at(builder, call->a);
	struct source_location place = {NONE, NO_LOCATION};

	if (!callee)
		return;
	if (caller != NONE) {
		place = source_locations_get(&builder->locations, builder->profile, caller,
					     call->a);
		raise_line(builder->profile, place, block ? block->count : call->value);
	}
	profile_add_entries(builder->profile, place.frame, place.location,
			    profile_name_of(builder->profile, callee), call->value);
}

static void set_heads(struct builder *builder)
{
	struct profile *profile = builder->profile;
	uint64_t *heads = xcalloc(profile->frame_count, sizeof *heads);

	for (size_t i = 0; i < builder->counts->block_count; i++) {
		const struct covered_block *block = &builder->counts->blocks[i];
		const struct symbol *function =
			binary_function_starting_at(builder->binary, block->address);
		const frame_id frame = function && !symbol_is_cold_part(function->name)
					       ? frame_at(builder, block->address)
					       : NONE;

		if (frame != NONE && block->count)
			profile->frames[frame].head = heads[frame] =
				count_add(heads[frame], block->count);
	}
	free(heads);
}

void execution_counts_to_profile(const struct execution_counts *counts, const struct binary *binary,
				 struct profile *profile)
{
	struct builder builder = {counts, binary, profile, .function = NULL};
	struct inline_reader *reader = inline_reader_open(binary);
	const struct line_starts starts = find_addresses(&builder, reader);

	list_functions(&builder);
	if (reader && starts.count)
		source_locations_find(&builder.locations, starts.addresses, starts.count, binary,
				      inline_reader_file(reader));
	add_lines(&builder, &starts);
	for (size_t i = 0; i < counts->calls.count; i++)
		add_call(&builder, &counts->calls.entries[i]);
	meta_set_string(&profile->meta, "offsets", builder.locations.count ? "lines" : "none");
	meta_set_string(&profile->meta, "lines", "counts");
	meta_set_string(&profile->meta, "edges", "calls");
	if (!builder.locations.count)
		diag_warn("%s has no source lines, so no compiler can use its counts; build it "
			  "with -g",
			  binary->path);
	if (!binary_has_every_symbol(binary))
		meta_set_exported(&profile->meta);
	profile_set_sizes(profile, binary);
	profile_omit_implied_ran(profile);
	if (reader)
		profile_add_inlined_functions(profile, binary, reader, counts->blocks,
					      counts->block_count);
	if (!counts->exact_calls)
		set_heads(&builder);
	inline_reader_close(reader);
	free(starts.addresses);
	source_locations_release(&builder.locations);
}

void execution_counts_release(struct execution_counts *counts)
{
	free(counts->blocks);
	map_release(&counts->calls);
}
