/* Choosing the items of a line table that fit into some bytes of text. */
#ifndef MERGE_LINE_BUDGET_H
#define MERGE_LINE_BUDGET_H

#include "merge/line-table.h"

/* The most that an item of a consensus takes in a file. */
uint64_t line_item_bytes(const struct line_item *item, const struct names *names);
/*
 * Takes the table's counts as ranks, and leaves the highest that fit. An item ranks no lower than
 * any below it, and equals stay or go together, so that their order cannot matter.
 */
void line_budget_apply(struct line_table *table, const struct names *names, uint64_t bytes);

#endif
