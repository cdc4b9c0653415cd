#include "import/common/source-locations.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/binary-search.h"
#include "base/text.h"

struct known_line {
	uint64_t address;
	uint32_t scope;
	struct location location;
	uint32_t copies;
	bool has_number; /* the compiler ties some code to no line */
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

/* The second number follows a first of 1, 7 or 14 bits. */
static uint32_t duplication_factor(uint32_t packed)
{
	const uint32_t factor = base_discriminator(packed >> (packed & 1      ? 1
							      : packed & 0x40 ? 14
									      : 7));

	return factor ? factor : 1;
}

/* A line before the declaration, or 65536 after it, wraps around as it does in LLVM. */
static struct location location_in(const struct scope *scope, struct source_line line)
{
	return (struct location){(line.number - scope->declared_at) & UINT16_MAX,
				 scope->by_llvm ? base_discriminator(line.discriminator)
						: line.discriminator};
}

static void add_line(struct source_locations *locations, uint64_t address, uint32_t id)
{
	const struct scope *scope = &locations->scopes.list[id];
	struct source_line line;

	/* Inlined code with no declaration, such as a lambda, counts from line 0 as in LLVM. */
	if ((!scope->declared_at && scope->parent == NONE) ||
	    address < locations->scopes.discarded_end || !scope_find_line(scope, address, &line))
		return;

	locations->known[locations->count++] = (struct known_line){
		address, id, location_in(scope, line),
		scope->by_llvm ? duplication_factor(line.discriminator) : 1, line.number != 0};
}

void source_locations_find(struct source_locations *locations, const uint64_t *addresses,
			   size_t count, const struct binary *binary, const struct dwarf_file *file)
{
	scopes_find(&locations->scopes, binary, file->dwarf, addresses, count);
	locations->known = xcalloc(count, sizeof *locations->known);
	locations->frames = xcalloc(locations->scopes.count, sizeof *locations->frames);
	for (size_t i = 0; i < locations->scopes.count; i++)
		locations->frames[i].function = NONE;
	for (size_t i = 0; i < count; i++)
		if (locations->scopes.innermost[i] != NONE)
			add_line(locations, addresses[i], locations->scopes.innermost[i]);
}

/* After an offset, a digit would be read as the start of a count. */
name_id profile_inlined_name(struct profile *profile, const char *name)
{
	char *text = xasprintf("%s%s", is_digit(*name) ? "_" : "", name);
	const name_id id = profile_name(profile, text, strlen(text));

	free(text);
	return id;
}

static frame_id frame_of(struct source_locations *locations, struct profile *profile,
			 frame_id function, uint32_t id)
{
	const struct scope *scope = &locations->scopes.list[id];
	struct scope_frame *known = &locations->frames[id];

	if (scope->parent == NONE)
		return function;
	if (known->function != function) {
		known->function = function;
		known->frame = profile_inlined(
			profile, frame_of(locations, profile, function, scope->parent),
			location_in(&locations->scopes.list[scope->parent], scope->call),
			profile_inlined_name(profile,
					     names_text(&locations->scopes.names, scope->name)));
	}
	return known->frame;
}

static const struct known_line *line_at(const struct source_locations *locations, uint64_t address)
{
	const size_t count = SEARCH_UP_TO(locations->known, locations->count, address, address);

	return count && locations->known[count - 1].address == address
		       ? &locations->known[count - 1]
		       : NULL;
}

bool source_locations_has(const struct source_locations *locations, uint64_t address)
{
	const struct known_line *line = line_at(locations, address);

	return line && line->has_number;
}

uint32_t source_locations_copies(const struct source_locations *locations, uint64_t address)
{
	const struct known_line *line = line_at(locations, address);

	return line ? line->copies : 1;
}

struct source_location source_locations_get(struct source_locations *locations,
					    struct profile *profile, frame_id function,
					    uint64_t address)
{
	const struct known_line *line = line_at(locations, address);

	if (!line)
		return (struct source_location){function, NO_LOCATION};
	return (struct source_location){frame_of(locations, profile, function, line->scope),
					line->location};
}

void source_locations_release(struct source_locations *locations)
{
	scopes_release(&locations->scopes);
	free(locations->known);
	free(locations->frames);
	*locations = (struct source_locations){0};
}
