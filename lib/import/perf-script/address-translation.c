#include "import/perf-script/address-translation.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/binary-search.h"
#include "import/common/name-lookup.h"

enum {
	/* Loading, and the step from file offset to address, leave these bits alone. */
	PAGE_BITS = 0xfff,
	/* One named point in this many may misfit: perf stretches symbols over padding. */
	TOLERANCE = 50,
};

/* What a printed address can be. */
enum reading {
	AS_OFFSET,
	AS_LOADED,
	READINGS
};

struct placing {
	const struct frame_counts *counts;
	const struct binary *binary;
	struct map *addresses;
	struct name_lookup lookup;
	struct map keys;    /* from a printed symbol to its key there */
	struct map in_page; /* from a key and a place in a page to a function, plus 1 */
	uint64_t *biases;   /* where processes loaded the binary, in rising order */
	size_t bias_count, bias_capacity;
	size_t fits, misfits;
	size_t votes[ORIGINS][READINGS];
};

static const struct point *point_at(const struct placing *placing, struct group points, size_t i)
{
	return &placing->counts->points[points.members[i]];
}

static void look_up_names(struct placing *placing, struct group points)
{
	const struct map *matches = &placing->lookup.matches;

	for (size_t i = 0; i < points.count; i++) {
		const name_id symbol = point_at(placing, points, i)->symbol;

		if (symbol != NONE && !map_find(&placing->keys, symbol, 0))
			*map_at(&placing->keys, symbol, 0) = name_lookup_add(
				&placing->lookup, names_text(&placing->counts->symbols, symbol));
	}
	name_lookup_resolve(&placing->lookup, placing->binary);
	for (size_t i = 0; i < matches->count; i++) {
		const struct map_entry *match = &matches->entries[i];
		const uint64_t start = placing->binary->functions[match->b].address;

		*map_at(&placing->in_page, match->a, start & PAGE_BITS) = match->b + 1;
	}
}

/* The greatest bias that is not above the address. */
static bool without_bias(const struct placing *placing, uint64_t loaded, uint64_t *address)
{
	const size_t count =
		search_up_to(placing->biases, placing->bias_count, sizeof loaded, 0, loaded);

	*address = loaded - (count ? placing->biases[count - 1] : 0);
	return count || placing->binary->header.e_type == ET_EXEC;
}

/* The function that this reading puts the point in, or NULL. */
static const struct symbol *read_as(const struct placing *placing, const struct point *point,
				    enum reading reading, uint64_t *address)
{
	if (point->origin == ORIGIN_SYMBOL ||
	    (point->origin == ORIGIN_MAPPING && reading != AS_OFFSET))
		return NULL;
	if (reading == AS_OFFSET
		    ? !binary_address_of_offset(placing->binary, point->address, address)
		    : !without_bias(placing, point->address, address))
		return NULL;
	return binary_function_at(placing->binary, *address);
}

/* An inlined frame has the offset of the function around it, but not its name. */
static bool agrees(const struct placing *placing, const struct point *point, name_id key,
		   const struct symbol *function, uint64_t address)
{
	const uint64_t position = (uint64_t)(function - placing->binary->functions);

	if (point->offset != NO_OFFSET && address - function->address != point->offset)
		return false;
	return (point->guessed && point->offset != NO_OFFSET) ||
	       map_find(&placing->lookup.matches, key, position);
}

/* Name and offset find the function wherever it was loaded. */
static const struct symbol *find_by_offset(const struct placing *placing, const struct point *point,
					   name_id key)
{
	const struct symbol *functions = placing->binary->functions;
	const struct group namesakes = name_lookup_get(&placing->lookup, key);

	if (point->offset == NO_OFFSET)
		return NULL;
	if (point->origin == ORIGIN_SYMBOL)
		return namesakes.count ? &functions[namesakes.members[0]] : NULL;

	const uint64_t *found =
		map_find(&placing->in_page, key, (point->address - point->offset) & PAGE_BITS);

	return found ? &functions[*found - 1] : NULL;
}

/* perf can spell a template otherwise than we do. The offset within a function still shows it. */
static bool place_respelled(const struct placing *placing, const struct point *point,
			    uint64_t *address)
{
	for (enum reading reading = 0; point->offset && reading < READINGS; reading++) {
		const struct symbol *function = read_as(placing, point, reading, address);

		if (function && *address - function->address == point->offset &&
		    strchr(names_text(&placing->counts->symbols, point->symbol), '<'))
			return true;
	}
	return false;
}

static bool place_named(struct placing *placing, const struct point *point, name_id key,
			uint64_t *address)
{
	const struct symbol *function;

	for (enum reading reading = 0; reading < READINGS; reading++) {
		function = read_as(placing, point, reading, address);
		if (function && agrees(placing, point, key, function, *address)) {
			placing->votes[point->origin][reading]++;
			return true;
		}
	}
	function = find_by_offset(placing, point, key);
	if (!function || point->offset > function->size)
		return place_respelled(placing, point, address);
	*address = function->address + point->offset;
	placing->votes[point->origin][AS_LOADED]++;
	return true;
}

/* A name that the binary lacks is no misfit: text without modules has libraries' names too. */
static void place_all_named(struct placing *placing, struct group points)
{
	size_t count = 0;

	for (size_t i = 0; i < points.count; i++) {
		const struct point *point = point_at(placing, points, i);
		uint64_t address;

		if (point->symbol == NONE)
			continue;

		const name_id key = (name_id)*map_find(&placing->keys, point->symbol, 0);
		const bool known = name_lookup_get(&placing->lookup, key).count;

		if (!place_named(placing, point, key, &address)) {
			placing->misfits += known && !point->inlined;
			continue;
		}
		placing->fits += known;
		*map_at(placing->addresses, points.members[i], 0) = address;
		if (point->origin == ORIGIN_SAMPLE) {
			GROW(placing->biases, placing->bias_capacity, count + 1);
			placing->biases[count++] = point->address - address;
		}
	}
	sort_array(placing->biases, count, sizeof *placing->biases, compare_uint64);
	placing->bias_count = count;
}

/* Of each origin's addresses, most fall in functions under the right reading, some at the start. */
static void vote_on_nameless(struct placing *placing, struct group points)
{
	for (size_t i = 0; i < points.count; i++) {
		const struct point *point = point_at(placing, points, i);
		uint64_t address;

		for (enum reading reading = 0; point->symbol == NONE && reading < READINGS;
		     reading++) {
			const struct symbol *function = read_as(placing, point, reading, &address);

			if (function)
				placing->votes[point->origin][reading] +=
					1 + (size_t)(function->address == address);
		}
	}
}

static void place_all_nameless(struct placing *placing, struct group points)
{
	vote_on_nameless(placing, points);
	for (size_t i = 0; i < points.count; i++) {
		const struct point *point = point_at(placing, points, i);
		const size_t *votes = placing->votes[point->origin];
		const enum reading reading =
			votes[AS_LOADED] > votes[AS_OFFSET] ? AS_LOADED : AS_OFFSET;
		uint64_t address;

		if (point->symbol == NONE && read_as(placing, point, reading, &address))
			*map_at(placing->addresses, points.members[i], 0) = address;
	}
}

bool place_points(const struct frame_counts *counts, struct group points,
		  const struct binary *binary, struct map *addresses)
{
	struct placing placing = {.counts = counts,
				  .binary = binary,
				  .addresses = addresses,
				  .lookup.every_function = true};

	look_up_names(&placing, points);
	place_all_named(&placing, points);

	const bool fits = (placing.fits || !placing.keys.count) &&
			  placing.misfits * TOLERANCE <= placing.fits;

	if (fits)
		place_all_nameless(&placing, points);
	name_lookup_release(&placing.lookup);
	map_release(&placing.keys);
	map_release(&placing.in_page);
	free(placing.biases);
	return fits;
}
