#include "link/order-check.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/subsequence.h"
#include "profile/symbol.h"

/* A listed function that could move. */
struct entry {
	name_id rank;	 /* its place in the order */
	size_t unlisted; /* how many runs of unlisted functions lie before it */
};

struct reading {
	const struct names *listed, *immovable;
	struct names stems; /* of the listed names */
	struct entry *entries;
	size_t count, capacity, present, unlisted;
};

/* The symbols are those of one address. Clones come along with their function, unlisted. */
static void read_function(struct reading *reading, const struct symbol *symbols, size_t count)
{
	bool immovable = false, is_unlisted = false;
	name_id rank = NONE;

	for (size_t i = 0; i < count; i++) {
		const name_id place =
			names_find(reading->listed, symbols[i].name, strlen(symbols[i].name));

		if (place < rank)
			rank = place;
	}
	/* One unlisted function parts two entries as well as many do. */
	if (rank == NONE &&
	    (!reading->count || reading->entries[reading->count - 1].unlisted != reading->unlisted))
		return;
	for (size_t i = 0; i < count; i++) {
		const char *name = symbols[i].name;

		immovable = immovable || names_find(reading->immovable, name, strlen(name)) != NONE;
		if (rank == NONE && symbols[i].sized && !is_unlisted)
			is_unlisted =
				names_find(&reading->stems, name, symbol_stem_length(name)) == NONE;
	}
	reading->present += rank != NONE;
	if (immovable)
		return;
	if (rank == NONE) {
		reading->unlisted += is_unlisted;
		return;
	}
	GROW(reading->entries, reading->capacity, reading->count + 1);
	reading->entries[reading->count++] = (struct entry){rank, reading->unlisted};
}

static bool is_in_step(const struct entry *first, const struct entry *second)
{
	return first->unlisted == second->unlisted && first->rank <= second->rank;
}

/* One that is in step with neither neighbour could crowd a placed one out of the sequence. */
static size_t drop_isolated(struct entry *entries, size_t count)
{
	bool with_previous = false;
	size_t kept = 0;

	for (size_t i = 0; i < count; i++) {
		const bool with_next = i + 1 < count && is_in_step(&entries[i], &entries[i + 1]);

		if (with_previous || with_next)
			entries[kept++] = entries[i];
		with_previous = with_next;
	}
	return kept;
}

static size_t count_placed(struct entry *entries, size_t count)
{
	if (count < 2)
		return count;

	size_t length, placed = 0;
	uint32_t *rising = subsequence_longest(&entries->rank, sizeof *entries,
					       drop_isolated(entries, count), &length);
	bool beside_previous = false;

	for (size_t i = 0; i < length; i++) {
		const bool beside_next = i + 1 < length && rising[i + 1] == rising[i] + 1 &&
					 is_in_step(&entries[rising[i]], &entries[rising[i + 1]]);

		placed += beside_previous || beside_next;
		beside_previous = beside_next;
	}
	free(rising);
	return placed;
}

struct order_check order_check(const struct binary *result, const struct names *listed,
			       const struct names *immovable)
{
	struct reading reading = {.listed = listed, .immovable = immovable};
	const struct symbol *symbols = result->symbols;

	for (name_id i = 0; i < listed->count; i++)
		names_intern(&reading.stems, names_text(listed, i),
			     symbol_stem_length(names_text(listed, i)));
	for (size_t first = 0, end = 0; first < result->symbol_count; first = end) {
		if (first + PREFETCH_DISTANCE < result->symbol_count)
			__builtin_prefetch(symbols[first + PREFETCH_DISTANCE].name);
		while (end < result->symbol_count && symbols[end].address == symbols[first].address)
			end++;
		read_function(&reading, symbols + first, end - first);
	}

	const struct order_check check = {reading.present, reading.count,
					  count_placed(reading.entries, reading.count)};

	free(reading.entries);
	names_release(&reading.stems);
	return check;
}
