#include "import/common/address-counts.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/number.h"
#include "binary/debuginfo.h"
#include "binary/function-sizes.h"
#include "import/common/inlined-functions.h"
#include "import/common/source-locations.h"

struct builder {
	const struct binary *binary;
	struct profile *profile;
	struct source_locations locations;
	name_id *names; /* for each of the binary's functions; NONE until it is needed */
	struct unattributed_counts misses;
};

static name_id name_of(struct builder *builder, const struct symbol *function)
{
	name_id *name = &builder->names[function - builder->binary->functions];

	if (*name == NONE)
		*name = profile_name_of(builder->profile, function);
	return *name;
}

static frame_id frame_of(struct builder *builder, const struct symbol *function)
{
	return profile_frame(builder->profile, name_of(builder, function));
}

static void add_cost(struct builder *builder, uint64_t address, uint64_t count)
{
	const struct symbol *function = binary_function_at(builder->binary, address);

	if (!function || symbol_is_plt_stub(function)) {
		builder->misses.cost = count_add(builder->misses.cost, count);
		return;
	}

	const struct source_location place = source_locations_get(
		&builder->locations, builder->profile, frame_of(builder, function), address);

	profile_add_cost(builder->profile, place.frame, place.location, count);
}

static void add_call(struct builder *builder, uint64_t site, uint64_t target, uint64_t count)
{
	const struct symbol *caller = binary_function_at(builder->binary, site);
	const struct symbol *callee = binary_function_at(builder->binary, target);
	struct source_location place = {NONE, NO_LOCATION};

	if (callee && symbol_is_plt_stub(callee))
		return;
	if (caller && symbol_is_plt_stub(caller))
		caller = NULL;
	if (caller && callee)
		place = source_locations_get(&builder->locations, builder->profile,
					     frame_of(builder, caller), site);
	else
		builder->misses.calls = count_add(builder->misses.calls, count);
	if (callee)
		profile_add_entries(builder->profile, place.frame, place.location,
				    name_of(builder, callee), count);
}

static uint64_t *counted_addresses(const struct address_counts *counts, size_t *count)
{
	const struct map *maps[] = {&counts->costs, &counts->calls};
	uint64_t *addresses = xcalloc(counts->costs.count + counts->calls.count, sizeof *addresses);
	size_t all = 0;

	for (size_t m = 0; m < COUNT_OF(maps); m++)
		for (size_t i = 0; i < maps[m]->count; i++)
			if (maps[m]->entries[i].value)
				addresses[all++] = maps[m]->entries[i].a;
	sort_array(addresses, all, sizeof *addresses, compare_uint64);
	*count = 0;
	for (size_t i = 0; i < all; i++)
		if (!i || addresses[i] != addresses[*count - 1])
			addresses[(*count)++] = addresses[i];
	return addresses;
}

static void add_inlined_functions(const struct builder *builder, struct inline_reader *reader,
				  const uint64_t *addresses, size_t count)
{
	struct covered_block *blocks = xcalloc(count, sizeof *blocks);

	for (size_t i = 0; i < count; i++)
		blocks[i] = (struct covered_block){addresses[i], 1, SHARE_ONE, NONE, 0};
	profile_add_inlined_functions(builder->profile, builder->binary, reader, blocks, count);
	free(blocks);
}

struct unattributed_counts address_counts_to_profile(const struct address_counts *counts,
						     const struct binary *binary, bool lines,
						     struct profile *profile)
{
	const struct map_entry *costs = counts->costs.entries, *calls = counts->calls.entries;
	struct builder builder = {binary, profile,
				  .names = xcalloc(binary->function_count, sizeof(name_id))};
	struct inline_reader *reader = lines && (counts->costs.count || counts->calls.count)
					       ? inline_reader_open(binary)
					       : NULL;
	size_t count = 0;
	uint64_t *addresses = reader ? counted_addresses(counts, &count) : NULL;

	for (size_t i = 0; i < binary->function_count; i++)
		builder.names[i] = NONE;
	if (count)
		source_locations_find(&builder.locations, addresses, count, binary,
				      inline_reader_file(reader));
	for (size_t i = 0; i < counts->costs.count; i++)
		add_cost(&builder, costs[i].a, costs[i].value);
	for (size_t i = 0; i < counts->calls.count; i++)
		add_call(&builder, calls[i].a, calls[i].b, calls[i].value);
	meta_set_string(&profile->meta, "offsets", builder.locations.count ? "lines" : "none");
	if (!binary_has_every_symbol(binary))
		meta_set_exported(&profile->meta);
	profile_set_sizes(profile, binary);
	profile_omit_implied_ran(profile);
	if (count)
		add_inlined_functions(&builder, reader, addresses, count);
	inline_reader_close(reader);
	free(addresses);
	source_locations_release(&builder.locations);
	free(builder.names);
	return builder.misses;
}

void address_counts_release(struct address_counts *counts)
{
	map_release(&counts->costs);
	map_release(&counts->calls);
	map_release(&counts->ranges);
	map_release(&counts->traced_calls);
}
