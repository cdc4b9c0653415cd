#include "import/common/block-coverage.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/binary-search.h"
#include "import/common/inlined-functions.h"
#include "import/common/source-locations.h"

/* NONE unless the profile lists the function, which may be NULL. */
static frame_id listed_frame(const struct profile *profile, const struct symbol *function)
{
	return function
		       ? by_name_get(&profile->functions, names_find(profile->names, function->name,
								     strlen(function->name)))
		       : NONE;
}

const struct covered_block *covered_block_at(const struct covered_block *blocks, size_t count,
					     uint64_t address)
{
	const size_t before = SEARCH_UP_TO(blocks, count, address, address);

	return before && address - blocks[before - 1].address < blocks[before - 1].size
		       ? &blocks[before - 1]
		       : NULL;
}

/* The start of each block of a listed function, and each place within one where a line starts. */
static struct line_starts find_addresses(const struct covered_block *blocks, size_t count,
					 const struct binary *binary, struct inline_reader *reader,
					 const struct profile *profile)
{
	struct line_starts starts = {0};
	const struct symbol *last = NULL;
	bool listed = false;
	size_t kept = 0;

	for (size_t i = 0; i < count; i++) {
		const struct symbol *function = binary_function_at(binary, blocks[i].address);

		if (function != last && (listed = listed_frame(profile, function) != NONE))
			inline_reader_line_starts(reader, function, &starts);
		last = function;
		GROW(starts.addresses, starts.capacity, starts.count + 1);
		if (listed)
			starts.addresses[starts.count++] = blocks[i].address;
	}
	sort_array(starts.addresses, starts.count, sizeof *starts.addresses, compare_uint64);
	for (size_t i = 0; i < starts.count; i++)
		if ((!kept || starts.addresses[i] != starts.addresses[kept - 1]) &&
		    covered_block_at(blocks, count, starts.addresses[i]))
			starts.addresses[kept++] = starts.addresses[i];
	starts.count = kept;
	return starts;
}

/* The totals stay as they are: a line that ran has no known cost. */
static void add_lines(const struct covered_block *blocks, size_t count, const struct binary *binary,
		      struct inline_reader *reader, struct profile *profile)
{
	const struct line_starts starts = find_addresses(blocks, count, binary, reader, profile);
	struct source_locations locations = {0};

	source_locations_find(&locations, starts.addresses, starts.count, binary,
			      inline_reader_file(reader));
	for (size_t i = 0; i < starts.count; i++) {
		const uint64_t address = starts.addresses[i];
		const frame_id function =
			listed_frame(profile, binary_function_at(binary, address));

		if (function == NONE || !source_locations_has(&locations, address))
			continue;

		const struct source_location place =
			source_locations_get(&locations, profile, function, address);
		struct record *line =
			profile_record(profile, (struct record){place.frame, RECORD_COST,
								place.location, NONE, 0});

		if (!line->count)
			line->count = covered_block_at(blocks, count, address)->ran != 0;
	}
	if (locations.count)
		meta_set_string(&profile->meta, "offsets", "lines");
	source_locations_release(&locations);
	free(starts.addresses);
}

void block_coverage_to_profile(const struct covered_block *blocks, size_t count,
			       const struct binary *binary, bool lines, struct profile *profile)
{
	struct inline_reader *reader = count ? inline_reader_open(binary) : NULL;

	if (!reader)
		return;
	if (lines)
		add_lines(blocks, count, binary, reader, profile);
	profile_add_inlined_functions(profile, binary, reader, blocks, count);
	inline_reader_close(reader);
}
