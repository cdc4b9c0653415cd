#include "import/common/source-locations.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/binary-search.h"
#include "base/text.h"
#include "binary/debuginfo.h"

struct known_line {
	uint64_t address;
	uint32_t scope;
	struct location location;
};

/* A scope can span a function and its cold part, and has a frame in each. */
struct scope_frame {
	frame_id function, frame;
};

/* LLVM packs three numbers into a discriminator; profiles hold only the first. */
static uint32_t base_discriminator(uint32_t packed)
{
	const uint32_t field = packed >> 1;

	if (packed & 1)
		return 0;
	return (field & 0x1f) | (field & 0x20 ? field >> 1 & 0xfe0 : 0);
}

/* A line before the declaration, or 65536 after it, wraps around as it does in LLVM. */
static struct location location_in(const struct scope *scope, struct source_line line)
{
	return (struct location){(line.number - scope->declared_at) & UINT16_MAX,
				 scope->by_llvm ? base_discriminator(line.discriminator)
						: line.discriminator};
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

static void add_line(struct places *places, struct lines *lines, uint64_t address, uint32_t id)
{
	const struct scope *scope = &places->scopes.list[id];
	struct source_line line;

	/* Inlined code with no declaration, such as a lambda, counts from line 0 as in LLVM. */
	if ((!scope->declared_at && scope->parent == NONE) ||
	    address < places->scopes.discarded_end || !lines_find(lines, address, &line))
		return;

	places->known[places->count++] = (struct known_line){address, id, location_in(scope, line)};
}

void places_find(struct places *places, const struct address_counts *counts,
		 const struct binary *binary)
{
	char *path = binary_find_dwarf(binary);
	size_t count = 0;
	uint64_t *addresses = path ? counted_addresses(counts, &count) : NULL;
	char *alt_path = count ? dwarf_file_find_alt(path) : NULL;

	if (count)
		scopes_find(&places->scopes, binary, path, alt_path, addresses, count);

	struct lines *lines = places->scopes.count ? lines_open(path, alt_path) : NULL;

	if (lines) {
		places->known = xcalloc(count, sizeof *places->known);
		places->frames = xcalloc(places->scopes.count, sizeof *places->frames);
		for (size_t i = 0; i < places->scopes.count; i++)
			places->frames[i].function = NONE;
		for (size_t i = 0; i < count; i++)
			if (places->scopes.innermost[i] != NONE)
				add_line(places, lines, addresses[i], places->scopes.innermost[i]);
	}
	lines_close(lines);
	free(addresses);
	free(alt_path);
	free(path);
}

/* After an offset, a digit would be read as the start of a count. */
static name_id inlined_name(struct profile *profile, const char *name)
{
	char *text = xasprintf("%s%s", is_digit(*name) ? "_" : "", name);
	const name_id id = profile_name(profile, text, strlen(text));

	free(text);
	return id;
}

static frame_id frame_of(struct places *places, struct profile *profile, frame_id function,
			 uint32_t id)
{
	const struct scope *scope = &places->scopes.list[id];
	struct scope_frame *known = &places->frames[id];

	if (scope->parent == NONE)
		return function;
	if (known->function != function) {
		known->function = function;
		known->frame = profile_inlined(
			profile, frame_of(places, profile, function, scope->parent),
			location_in(&places->scopes.list[scope->parent], scope->call),
			inlined_name(profile, names_text(&places->scopes.names, scope->name)));
	}
	return known->frame;
}

struct source_place places_get(struct places *places, struct profile *profile, frame_id function,
			       uint64_t address)
{
	const size_t count = SEARCH_UP_TO(places->known, places->count, address, address);
	const struct known_line *line = count ? &places->known[count - 1] : NULL;

	if (!line || line->address != address)
		return (struct source_place){function, NO_LOCATION};
	return (struct source_place){frame_of(places, profile, function, line->scope),
				     line->location};
}

void places_release(struct places *places)
{
	scopes_release(&places->scopes);
	free(places->known);
	free(places->frames);
	*places = (struct places){0};
}
