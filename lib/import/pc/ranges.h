/*
 * Functions as ranges of addresses, which may overlap, and the hits in them. The address space
 * is cut into pieces wherever a range starts or ends, and each piece has one counter.
 */
#ifndef IMPORT_PC_RANGES_H
#define IMPORT_PC_RANGES_H

#include "base/names.h"

#define ENDLESS UINT64_MAX

struct range {
	uint64_t start, end;
	name_id name;
	/*
	 * Set by ranges_share. least counts the hits that are in no other range; shared adds an
	 * even share of the hits in overlaps, and greatest adds all of those.
	 */
	uint64_t least, shared, greatest;
	uint32_t shared_fraction; /* of one more hit, in units of 2^-32 */
};

/* A piece ends where the next one starts. */
struct piece {
	uint64_t start, hits;
	uint32_t cover;	    /* the number of ranges that it is in */
	uint32_t innermost; /* the one of them that starts last */
};

/* Starts zeroed. */
struct ranges {
	struct range *list;
	struct piece *pieces;
	size_t count, capacity, piece_count;
	struct names names;
};

void ranges_add(struct ranges *ranges, uint64_t start, uint64_t end, name_id name);
/* Makes the pieces, after the last ranges_add. Of equal ranges, the greatest name is kept. */
void ranges_cut(struct ranges *ranges);
/* NULL if the address is in no range. */
struct piece *ranges_piece_at(const struct ranges *ranges, uint64_t address);
/* Sets each range's counts from those of the pieces, after the last hit. */
void ranges_share(struct ranges *ranges);
void ranges_release(struct ranges *ranges);

static inline const char *range_name(const struct ranges *ranges, const struct range *range)
{
	return names_text(&ranges->names, range->name);
}

#endif
