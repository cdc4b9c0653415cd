#include "import/gmon/attribution.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/number.h"
#include "binary/calls/return-address.h"

/* The evidence for a return address. The first adds to any of the others. */
enum {
	CALLER_RAN = 1,
	SOME_CODE = 2,
	SOME_CALL = 4,
	CALLS_ONE_THAT_RAN = 6, /* which may have ended in a jump to the callee */
	CALLS_CALLEE = 8,
};

struct arcs {
	const struct binary *binary;
	/* For each function, the address at which it was counted; 0 if it never was. */
	uint64_t *counted_at;
	/* from is a return address, rounded down to a multiple of this. */
	uint64_t bucket;
};

/* The part of a bin that a function has. */
static uint64_t overlap(const struct map_entry *bin, const struct symbol *function)
{
	const uint64_t start = function->address > bin->a ? function->address : bin->a;
	const uint64_t left = function->size - (start - function->address);

	return left < bin->b - start ? left : bin->b - start;
}

/* In proportion to their bytes in it. Padding between functions never runs, and gets nothing. */
static void share_bin(const struct map_entry *bin, const struct binary *binary,
		      struct address_counts *counts)
{
	const struct symbol *first = binary_function_from(binary, bin->a), *last = first;
	const struct symbol *end = binary->functions + binary->function_count;
	uint64_t bytes = 0, covered = 0, given = 0;

	for (; last < end && last->address < bin->b; last++)
		bytes += overlap(bin, last);
	if (!bytes) {
		address_counts_add_cost(counts, bin->a, bin->value);
		return;
	}
	for (const struct symbol *function = first; function < last; function++) {
		covered += overlap(bin, function);

		const uint64_t due = bin->value / bytes * covered +
				     (bin->value % bytes * covered + bytes / 2) / bytes;

		if (due > given)
			address_counts_add_cost(
				counts, function->address > bin->a ? function->address : bin->a,
				due - given);
		given = due;
	}
}

static uint64_t counted_at(const struct arcs *arcs, const struct symbol *function)
{
	return function ? arcs->counted_at[function - arcs->binary->functions] : 0;
}

/* How likely it is that a call which reached callee returns to the address; 0 if impossible. */
static unsigned likelihood(const struct arcs *arcs, uint64_t address, enum call_kind kind,
			   uint64_t target, const struct symbol *callee)
{
	const struct symbol *caller = binary_function_at(arcs->binary, address - 1);
	const uint64_t prologue_end = counted_at(arcs, caller);
	unsigned score = kind >= CALL_INDIRECT ? SOME_CALL : SOME_CODE;

	if (!caller || address <= prologue_end)
		return 0;
	if (kind == CALL_DIRECT && target == callee->address)
		score = CALLS_CALLEE;
	else if (kind == CALL_DIRECT && counted_at(arcs, binary_function_at(arcs->binary, target)))
		score = CALLS_ONE_THAT_RAN;
	return score + (prologue_end ? CALLER_RAN : 0);
}

/* The likeliest return address in the bucket, or 0. */
static uint64_t find_return(const struct arcs *arcs, uint64_t from, const struct symbol *callee,
			    bool after_a_call)
{
	uint64_t found = 0, target = 0;
	unsigned best = 0;

	for (uint64_t i = 0; i < arcs->bucket && best < CALLS_CALLEE + CALLER_RAN; i++) {
		const enum call_kind kind = call_before(arcs->binary, from + i, &target);

		if (kind == CALL_NONE && after_a_call)
			continue;

		const unsigned score = likelihood(arcs, from + i, kind, target, callee);

		if (score > best) {
			best = score;
			found = from + i;
		}
	}
	return found;
}

/* A bucket can span two functions and several lines, so the code has to tell which one called. */
static uint64_t find_site(const struct arcs *arcs, const struct map_entry *arc,
			  const struct symbol *callee)
{
	const uint64_t from = binary_code_address(arcs->binary, arc->a);
	const struct symbol *caller =
		callee->address == arc->b ? binary_function_at(arcs->binary, from) : NULL;

	/* gprof -s moves both ends to the starts of their functions. */
	if (caller && caller->address == from)
		return from;

	uint64_t found = find_return(arcs, from, callee, true);

	if (!found)
		found = find_return(arcs, from, callee, false);
	return found ? found - 1 : from;
}

/* Runtimes differ in how far they round, from two words down to not at all. */
static uint64_t bucket_size(const struct gmon_file *file, const struct binary *binary)
{
	uint64_t bits = 2 * binary_word_size(binary);

	for (size_t i = 0; i < file->arcs.count; i++)
		if (file->arcs.entries[i].a >= file->low)
			bits |= file->arcs.entries[i].a - file->low;
	return bits & -bits;
}

void gmon_attribute(const struct gmon_file *file, const struct binary *binary,
		    struct address_counts *counts)
{
	const struct arcs arcs = {binary, xcalloc(binary->function_count, sizeof(uint64_t)),
				  bucket_size(file, binary)};

	for (size_t i = 0; i < file->bins.count; i++)
		share_bin(&file->bins.entries[i], binary, counts);
	for (size_t i = 0; i < file->arcs.count; i++) {
		const uint64_t self = binary_code_address(binary, file->arcs.entries[i].b);
		const struct symbol *callee = binary_function_at(binary, self);

		if (callee)
			arcs.counted_at[callee - binary->functions] = self;
	}
	for (size_t i = 0; i < file->arcs.count; i++) {
		const struct map_entry *arc = &file->arcs.entries[i];
		const struct symbol *callee =
			binary_function_at(binary, binary_code_address(binary, arc->b));

		if (file->dialect == GMON_STACKPROF)
			address_counts_add_call(counts, binary_code_address(binary, arc->a) - 1,
						arc->b, arc->value);
		else if (callee)
			address_counts_add_call(counts, find_site(&arcs, arc, callee),
						callee->address, arc->value);
		else
			address_counts_add_call(counts, arc->a, arc->b, arc->value);
	}
	free(arcs.counted_at);
}
