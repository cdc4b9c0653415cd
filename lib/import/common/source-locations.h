/* Where addresses belong in a profile, by the rules with which clang will look for them. */
#ifndef IMPORT_COMMON_SOURCE_LOCATIONS_H
#define IMPORT_COMMON_SOURCE_LOCATIONS_H

#include "binary/inline-scopes.h"
#include "profile/profile.h"

struct source_location {
	frame_id frame;
	struct location location;
};

/* Zeroed, it puts every address at offset 0 of its function. */
struct source_locations {
	struct known_line *known; /* the addresses that have one, rising */
	size_t count;
	struct scopes scopes;
	struct scope_frame *frames; /* for each scope */
};

/* Looks up the addresses, which rise, in the binary's debug information. */
void source_locations_find(struct source_locations *locations, const uint64_t *addresses,
			   size_t count, const struct binary *binary,
			   const struct dwarf_file *file);
/* Whether an address that was looked up belongs to a source line. */
bool source_locations_has(const struct source_locations *locations, uint64_t address);
/* How many passes of its line one pass of the code stands for, if a loop was unrolled. */
uint32_t source_locations_copies(const struct source_locations *locations, uint64_t address);
/* function is the frame of the symbol that holds the address. Adds any inlined frames to it. */
struct source_location source_locations_get(struct source_locations *locations,
					    struct profile *profile, frame_id function,
					    uint64_t address);
void source_locations_release(struct source_locations *locations);

/* As profile_name, for the name of an inlined frame. */
name_id profile_inlined_name(struct profile *profile, const char *name);

#endif
