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
enum address_kind {
	AS_OFFSET,
	AS_LOADED,
	ADDRESS_KINDS
};

struct translation {
	const struct frame_counts *counts;
	const struct binary *binary;
	struct map *addresses;
	struct name_lookup lookup;
	struct map keys;    /* from a printed symbol to its key there */
	struct map in_page; /* from a key and an offset in a page to a function, plus 1 */
	uint64_t *biases;   /* where processes loaded the binary, in rising order */
	size_t bias_count, bias_capacity;
	size_t fits, misfits;
	size_t votes[ORIGINS][ADDRESS_KINDS];
};

static const struct point *point_at(const struct translation *state, struct group points, size_t i)
{
	return &state->counts->points[points.members[i]];
}

static void look_up_names(struct translation *state, struct group points)
{
	const struct map *matches = &state->lookup.matches;

	for (size_t i = 0; i < points.count; i++) {
		const name_id symbol = point_at(state, points, i)->symbol;

		if (symbol != NONE && !map_find(&state->keys, symbol, 0))
			*map_at(&state->keys, symbol, 0) = name_lookup_add(
				&state->lookup, names_text(&state->counts->symbols, symbol));
	}
	name_lookup_resolve(&state->lookup, state->binary);
	for (size_t i = 0; i < matches->count; i++) {
		const struct map_entry *match = &matches->entries[i];
		const uint64_t start = state->binary->functions[match->b].address;

		*map_at(&state->in_page, match->a, start & PAGE_BITS) = match->b + 1;
	}
}

/* The greatest bias that is not above the address. */
static bool without_bias(const struct translation *state, uint64_t loaded, uint64_t *address)
{
	const size_t count =
		search_up_to(state->biases, state->bias_count, sizeof loaded, 0, loaded);

	*address = loaded - (count ? state->biases[count - 1] : 0);
	return count || state->binary->header.e_type == ET_EXEC;
}

/* The function that holds the point if its address is of this kind, or NULL. */
static const struct symbol *read_as(const struct translation *state, const struct point *point,
				    enum address_kind kind, uint64_t *address)
{
	if (point->origin == ORIGIN_SYMBOL ||
	    (point->origin == ORIGIN_MAPPING && kind != AS_OFFSET))
		return NULL;
	if (kind == AS_OFFSET ? !binary_address_of_offset(state->binary, point->address, address)
			      : !without_bias(state, point->address, address))
		return NULL;
	return binary_function_at(state->binary, *address);
}

/* An inlined frame has the offset of the function around it, but not its name. */
static bool agrees(const struct translation *state, const struct point *point, name_id key,
		   const struct symbol *function, uint64_t address)
{
	const uint64_t position = (uint64_t)(function - state->binary->functions);

	if (point->offset != NO_OFFSET && address - function->address != point->offset)
		return false;
	return (point->guessed && point->offset != NO_OFFSET) ||
	       map_find(&state->lookup.matches, key, position);
}

/* Name and offset find the function wherever it was loaded. */
static const struct symbol *find_by_offset(const struct translation *state,
					   const struct point *point, name_id key)
{
	const struct symbol *functions = state->binary->functions;
	const struct group namesakes = name_lookup_get(&state->lookup, key);

	if (point->offset == NO_OFFSET)
		return NULL;
	if (point->origin == ORIGIN_SYMBOL)
		return namesakes.count ? &functions[namesakes.members[0]] : NULL;

	const uint64_t *found =
		map_find(&state->in_page, key, (point->address - point->offset) & PAGE_BITS);

	return found ? &functions[*found - 1] : NULL;
}

/* perf can spell a template otherwise than we do. The offset within a function still shows it. */
static bool translate_respelled(const struct translation *state, const struct point *point,
				uint64_t *address)
{
	for (enum address_kind kind = 0; point->offset && kind < ADDRESS_KINDS; kind++) {
		const struct symbol *function = read_as(state, point, kind, address);

		if (function && *address - function->address == point->offset &&
		    strchr(names_text(&state->counts->symbols, point->symbol), '<'))
			return true;
	}
	return false;
}

static bool translate_named(struct translation *state, const struct point *point, name_id key,
			    uint64_t *address)
{
	const struct symbol *function;

	for (enum address_kind kind = 0; kind < ADDRESS_KINDS; kind++) {
		function = read_as(state, point, kind, address);
		if (function && agrees(state, point, key, function, *address)) {
			state->votes[point->origin][kind]++;
			return true;
		}
	}
	function = find_by_offset(state, point, key);
	if (!function || point->offset > function->size)
		return translate_respelled(state, point, address);
	*address = function->address + point->offset;
	state->votes[point->origin][AS_LOADED]++;
	return true;
}

/* A name that the binary lacks is no misfit: text without modules has libraries' names too. */
static void translate_all_named(struct translation *state, struct group points)
{
	size_t count = 0;

	for (size_t i = 0; i < points.count; i++) {
		const struct point *point = point_at(state, points, i);
		uint64_t address;

		if (point->symbol == NONE)
			continue;

		const name_id key = (name_id)*map_find(&state->keys, point->symbol, 0);
		const bool known = name_lookup_get(&state->lookup, key).count;

		if (!translate_named(state, point, key, &address)) {
			state->misfits += known && !point->inlined;
			continue;
		}
		state->fits += known;
		*map_at(state->addresses, points.members[i], 0) = address;
		if (point->origin == ORIGIN_SAMPLE) {
			GROW(state->biases, state->bias_capacity, count + 1);
			state->biases[count++] = point->address - address;
		}
	}
	sort_array(state->biases, count, sizeof *state->biases, compare_uint64);
	state->bias_count = count;
}

/* Each origin's kind is the one that puts most addresses in functions, or at their starts. */
static void vote_on_nameless(struct translation *state, struct group points)
{
	for (size_t i = 0; i < points.count; i++) {
		const struct point *point = point_at(state, points, i);
		uint64_t address;

		for (enum address_kind kind = 0; point->symbol == NONE && kind < ADDRESS_KINDS;
		     kind++) {
			const struct symbol *function = read_as(state, point, kind, &address);

			if (function)
				state->votes[point->origin][kind] +=
					1 + (size_t)(function->address == address);
		}
	}
}

static void translate_all_nameless(struct translation *state, struct group points)
{
	vote_on_nameless(state, points);
	for (size_t i = 0; i < points.count; i++) {
		const struct point *point = point_at(state, points, i);
		const size_t *votes = state->votes[point->origin];
		const enum address_kind kind =
			votes[AS_LOADED] > votes[AS_OFFSET] ? AS_LOADED : AS_OFFSET;
		uint64_t address;

		if (point->symbol == NONE && read_as(state, point, kind, &address))
			*map_at(state->addresses, points.members[i], 0) = address;
	}
}

bool translate_addresses(const struct frame_counts *counts, struct group points,
			 const struct binary *binary, struct map *addresses)
{
	struct translation state = {.counts = counts,
				    .binary = binary,
				    .addresses = addresses,
				    .lookup.every_function = true};

	look_up_names(&state, points);
	translate_all_named(&state, points);

	const bool fits =
		(state.fits || !state.keys.count) && state.misfits * TOLERANCE <= state.fits;

	if (fits)
		translate_all_nameless(&state, points);
	name_lookup_release(&state.lookup);
	map_release(&state.keys);
	map_release(&state.in_page);
	free(state.biases);
	return fits;
}
