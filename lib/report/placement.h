/* How far the functions of a linked binary follow an order. */
#ifndef REPORT_PLACEMENT_H
#define REPORT_PLACEMENT_H

#include "order/order.h"

/* What became of a name in the order. */
enum fate {
	FATE_ABSENT,
	FATE_GUESSED, /* it did not run, but the order expects that it will */
	FATE_EXCUSED, /* an alias of an earlier name, or code that no order moves */
	FATE_ASTRAY,
	FATE_IN_ORDER,
	FATES
};

/* What a binary is held against; flags. */
enum standard {
	STANDARD_OWN = 0,	  /* the order of the profile's own functions */
	STANDARD_MATCHED = 1,	  /* the order that is matched to the binary */
	STANDARD_ANY_RELEASE = 2, /* only what all orders of those functions have in common */
};

/*
 * The longest sequence of listed functions at rising addresses is found. Its first member is in
 * order, and so is each that follows the one before with no stranger between them.
 */
struct placement {
	struct order order;
	enum fate *fates; /* for each place in the order */
	size_t counts[FATES];
	size_t together; /* listed functions that follow another one directly, in whatever order */
	size_t folded;	 /* of those astray, the ones that have several names */
	bool gathered;	 /* most lie where a linker puts what it orders */
	/* For each of the binary's functions, the node that most runs need among its names. */
	node_id *nodes;
	const bool *runtime; /* borrowed, from runtime_find */
};

/* Whether the text is in the .comment section, where mold and lld name themselves. */
bool linked_by(const struct binary *binary, const char *linker);

void placement_init(struct placement *placement, const struct profile *profile,
		    const struct binary *binary, const bool *runtime, enum standard standard);
void placement_release(struct placement *placement);

static inline size_t placement_judged(const struct placement *placement)
{
	return placement->counts[FATE_IN_ORDER] + placement->counts[FATE_ASTRAY];
}

#endif
