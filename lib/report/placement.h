/* How far the functions of a linked binary follow an order. */
#ifndef REPORT_PLACEMENT_H
#define REPORT_PLACEMENT_H

#include "order/order.h"

/* The status of a name of the order in the binary. */
enum placement_status {
	PLACEMENT_ABSENT,
	PLACEMENT_INLINED, /* absent, as it was from the build that was profiled */
	PLACEMENT_GUESSED, /* it did not run, but the order expects that it will */
	PLACEMENT_EXEMPT,  /* an alias of an earlier name, or code that no order moves */
	PLACEMENT_MISPLACED,
	PLACEMENT_IN_ORDER,
	PLACEMENT_STATUSES
};

/* Flags for the order that a binary is compared with. */
enum reference {
	REFERENCE_OWN = 0,	   /* the order of the profile's own functions */
	REFERENCE_MATCHED = 1,	   /* the order that is matched to the binary */
	REFERENCE_ANY_RELEASE = 2, /* only what the orders of all releases have in common */
};

/*
 * A function is listed if the order names it. The longest sequence of listed functions at rising
 * addresses is found. Its first member is in order, and so is each that follows the one before with
 * no unlisted function between them.
 */
struct placement {
	const struct binary *binary; /* borrowed */
	struct order order;
	enum placement_status *statuses; /* for each place in the order */
	size_t counts[PLACEMENT_STATUSES];
	size_t together; /* listed functions that follow another one directly, in whatever order */
	size_t folded;	 /* misplaced functions that have several names */
	bool gathered;	 /* most lie where a linker puts what it orders */
	/* For each of the binary's functions, the node that most runs need among its names. */
	node_id *nodes;
	const bool *runtime; /* borrowed, from c_runtime_find */
};

/* Whether the text is in the .comment section, where mold and lld name themselves. */
bool linked_by(const struct binary *binary, const char *linker);

void placement_init(struct placement *placement, const struct profile *profile,
		    const struct binary *binary, const bool *runtime, enum reference reference);
void placement_release(struct placement *placement);

static inline size_t placement_judged(const struct placement *placement)
{
	return placement->counts[PLACEMENT_IN_ORDER] + placement->counts[PLACEMENT_MISPLACED];
}

#endif
