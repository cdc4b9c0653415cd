#include "merge/line-budget.h"

#include "base/alloc.h"
#include "base/limits.h"

/* Besides the name: indentation, an offset, counts of ten digits and totals of twenty. */
static const uint64_t overheads[] = {
	[ITEM_FUNCTION] = 33, [ITEM_CONTEXT] = 62, [ITEM_LINE] = 27, [ITEM_CALL] = 12};

uint64_t line_item_bytes(const struct line_item *item, const struct names *names)
{
	const size_t name = item->kind == ITEM_LINE ? 0 : names->entries[item->value].length;

	/* A name that could make its line too long to read back fits no budget. */
	return name < LIMIT_LINE_BYTES / 4 ? overheads[item->kind] + name : UINT32_MAX;
}

static int highest_first(const void *first, const void *second)
{
	const struct item_count *a = first, *b = second;

	return COMPARE(b->count, a->count);
}

static void raise_ancestors(struct line_table *table, struct item_count from)
{
	for (item_id at = from.item; (at = table->items[at].parent) != NONE;) {
		const uint32_t place = by_name_get(&table->places, at);

		if (place != NONE && table->counts[place].count < from.count)
			table->counts[place].count = from.count;
	}
}

void line_budget_apply(struct line_table *table, const struct names *names, uint64_t bytes)
{
	struct item_count *counts = table->counts;
	uint64_t needed = 0;
	size_t kept = 0;

	for (size_t i = 0; i < table->count_count; i++)
		needed += line_item_bytes(&table->items[counts[i].item], names);
	if (needed <= bytes)
		return;
	for (size_t i = 0; i < table->count_count; i++)
		raise_ancestors(table, counts[i]);
	sort_array(counts, table->count_count, sizeof *counts, highest_first);
	needed = 0;
	for (size_t i = 0; needed <= bytes; i++) {
		if (i && counts[i].count != counts[i - 1].count)
			kept = i;
		needed += line_item_bytes(&table->items[counts[i].item], names);
	}
	for (size_t i = 0; i < table->count_count; i++)
		by_name_set(&table->places, counts[i].item, i < kept ? i : NONE);
	table->count_count = kept;
}
