#include "merge/line-table.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/number.h"

static bool is_at(const struct line_table *table, item_id at, struct line_item item)
{
	return at < table->count && table->items[at].parent == item.parent &&
	       table->items[at].value == item.value && table->items[at].kind == item.kind;
}

static item_id search(const struct line_table *table, struct line_item item, struct probe *probe)
{
	*probe = index_probe(&table->index,
			     hash_pair((uint64_t)item.parent << 32 | item.value, item.kind));
	for (item_id at; index_next(&table->index, probe, &at);)
		if (is_at(table, at, item))
			return at;
	return NONE;
}

item_id line_table_find(const struct line_table *table, enum line_item_kind kind, item_id parent,
			uint32_t value)
{
	if (kind == ITEM_FUNCTION)
		return by_name_get(&table->functions, value);

	const struct line_item item = {kind, parent, value, false, NONE};
	struct probe probe;

	return search(table, item, &probe);
}

static item_id find_or_add(struct line_table *table, struct line_item item)
{
	struct probe probe = {0};
	const item_id found = item.kind == ITEM_FUNCTION
				      ? by_name_get(&table->functions, item.value)
				      : search(table, item, &probe);

	if (found != NONE)
		return found;
	item.in_context = item.kind == ITEM_CONTEXT ||
			  (item.parent != NONE && table->items[item.parent].in_context);
	GROW(table->items, table->capacity, table->count + 1);
	table->items[table->count] = item;
	if (item.kind == ITEM_FUNCTION)
		by_name_set(&table->functions, item.value, table->count);
	else
		index_insert(&table->index, &probe, table->count);
	return (item_id)table->count++;
}

/* The profiles of one binary list much the same lines, in much the same sequence. */
item_id line_table_item(struct line_table *table, enum line_item_kind kind, item_id parent,
			uint32_t value)
{
	const struct line_item item = {kind, parent, value, false, NONE};
	const item_id last = table->last_found;

	if (is_at(table, last + 1, item))
		return ++table->last_found;
	if (last < table->count && is_at(table, table->items[last].next, item))
		return table->last_found = table->items[last].next;
	table->last_found = find_or_add(table, item);
	return table->items[last].next = table->last_found;
}

void line_table_add(struct line_table *table, item_id item, uint64_t count)
{
	if (by_name_get(&table->places, item) == NONE) {
		GROW(table->counts, table->count_capacity, table->count_count + 1);
		table->counts[table->count_count] = (struct item_count){item, 0};
		by_name_set(&table->places, item, table->count_count++);
	}

	uint64_t *sum = &table->counts[by_name_get(&table->places, item)].count;

	*sum = count_add(*sum, count);
}

void line_table_clear(struct line_table *table)
{
	while (table->count_count)
		by_name_set(&table->places, table->counts[--table->count_count].item, NONE);
}

void line_table_release(struct line_table *table)
{
	free(table->items);
	free(table->counts);
	index_release(&table->index);
	by_name_release(&table->places);
	by_name_release(&table->stems);
	by_name_release(&table->functions);
	*table = (struct line_table){0};
}
