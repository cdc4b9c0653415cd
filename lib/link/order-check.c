#include "link/order-check.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "profile/symbol.h"

/* A listed function that could move. */
struct entry {
	name_id rank;	   /* its place in the order */
	size_t strangers;  /* how many unlisted functions lie before it */
	uint32_t previous; /* in the longest rising sequence that ends here; or NONE */
};

struct reading {
	const struct names *listed, *stuck;
	struct names stems; /* of the listed names */
	struct entry *entries;
	size_t count, capacity, present, strangers;
};

/* The symbols are those of one address. Clones come along with their function, unlisted. */
static void read_function(struct reading *reading, const struct symbol *symbols, size_t count)
{
	bool stuck = false, stranger = false;
	name_id rank = NONE;

	for (size_t i = 0; i < count; i++) {
		const char *name = symbols[i].name;
		const size_t length = strlen(name);
		const name_id place = names_find(reading->listed, name, length);

		if (place < rank)
			rank = place;
		stuck = stuck || names_find(reading->stuck, name, length) != NONE;
		if (place == NONE && symbols[i].sized && !stranger)
			stranger =
				names_find(&reading->stems, name, symbol_stem_length(name)) == NONE;
	}
	reading->present += rank != NONE;
	if (stuck)
		return;
	if (rank == NONE) {
		reading->strangers += stranger;
		return;
	}
	GROW(reading->entries, reading->capacity, reading->count + 1);
	reading->entries[reading->count++] = (struct entry){rank, reading->strangers, NONE};
}

/* Patience sorting; static functions may share a rank. Returns the sequence's last member. */
static uint32_t link_longest_sequence(struct entry *entries, size_t count)
{
	uint32_t *ends = xcalloc(count, sizeof *ends);
	size_t longest = 0;

	for (uint32_t i = 0; i < count; i++) {
		size_t low = 0, high = longest;

		while (low < high) {
			const size_t middle = low + (high - low) / 2;

			if (entries[ends[middle]].rank <= entries[i].rank)
				low = middle + 1;
			else
				high = middle;
		}
		entries[i].previous = low ? ends[low - 1] : NONE;
		ends[low] = i;
		longest += low == longest;
	}

	const uint32_t last = ends[longest - 1];

	free(ends);
	return last;
}

static bool is_in_step(const struct entry *first, const struct entry *second)
{
	return first->strangers == second->strangers && first->rank <= second->rank;
}

/* One that is in step with neither neighbour could crowd a placed one out of the sequence. */
static size_t drop_strays(struct entry *entries, size_t count)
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
	bool beside_next = false;
	size_t placed = 0;

	if (count < 2)
		return count;
	count = drop_strays(entries, count);
	if (!count)
		return 0;
	for (uint32_t at = link_longest_sequence(entries, count); at != NONE;) {
		const uint32_t previous = entries[at].previous;
		const bool beside =
			at && previous == at - 1 && is_in_step(&entries[previous], &entries[at]);

		placed += beside || beside_next;
		beside_next = beside;
		at = previous;
	}
	return placed;
}

struct verification verify_order(const struct binary *result, const struct names *listed,
				 const struct names *stuck)
{
	struct reading reading = {.listed = listed, .stuck = stuck};
	const struct symbol *symbols = result->symbols;

	for (name_id i = 0; i < listed->count; i++)
		names_intern(&reading.stems, names_text(listed, i),
			     symbol_stem_length(names_text(listed, i)));
	for (size_t first = 0, end = 0; first < result->symbol_count; first = end) {
		while (end < result->symbol_count && symbols[end].address == symbols[first].address)
			end++;
		read_function(&reading, symbols + first, end - first);
	}

	const struct verification verification = {reading.present, reading.count,
						  count_placed(reading.entries, reading.count)};

	free(reading.entries);
	names_release(&reading.stems);
	return verification;
}
