/*
 * The source lines of many profiles, in a form that does not depend on how their builds inlined.
 * A function has the counts of all its copies: inlined ones, clones and split-off parts. Each
 * inlined copy that ran is entered once more, as a context, under every function around it.
 */
#ifndef MERGE_LINE_TABLE_H
#define MERGE_LINE_TABLE_H

#include "profile/profile.h"

typedef uint32_t item_id;

enum line_item_kind {
	ITEM_FUNCTION, /* counts its entries */
	ITEM_CONTEXT,  /* a function inlined at a line; counts its entries */
	ITEM_LINE,     /* of a function or context */
	ITEM_CALL,     /* a target of the calls on a line */
};

/* Something that has a count. Its parent comes before it; otherwise the order means nothing. */
struct line_item {
	enum line_item_kind kind;
	item_id parent;	 /* NONE for a function; the line of a context or call */
	uint32_t value;	 /* the offset of a line, or else a name */
	bool in_context; /* its count is also in a function's own item */
	item_id next;	 /* the item that was last asked for after this one */
};

struct item_count {
	item_id item;
	uint64_t count;
};

/* Starts zeroed. */
struct line_table {
	struct line_item *items;
	size_t count, capacity;
	struct index index; /* of all but the functions */
	struct by_name functions;
	struct by_name stems; /* kept from one profile to the next, for line_table_add_profile */
	item_id last_found;
	/* The counts of one profile, in which an item that is absent is unknown. */
	struct item_count *counts;
	size_t count_count, count_capacity;
	struct by_name places; /* by item, among the counts */
};

/* Finds the item, or adds it. */
item_id line_table_item(struct line_table *table, enum line_item_kind kind, item_id parent,
			uint32_t value);
void line_table_add(struct line_table *table, item_id item, uint64_t count);
/* NONE if there is no such item. */
item_id line_table_find(const struct line_table *table, enum line_item_kind kind, item_id parent,
			uint32_t value);
/* Forgets the counts, and keeps the items. */
void line_table_clear(struct line_table *table);
void line_table_release(struct line_table *table);

#endif
