#include <stdlib.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "import/pc/trace.h"

static double shared_hits(const struct range *range)
{
	return (double)range->shared + range->shared_fraction / 0x1p32;
}

static int compare_shares(const void *first, const void *second, void *names)
{
	const struct range *a = first, *b = second;

	if (shared_hits(a) != shared_hits(b))
		return COMPARE(shared_hits(b), shared_hits(a));
	return a->name != b->name ? names_compare(names, a->name, b->name)
				  : COMPARE(a->start, b->start);
}

static void print_row(const struct range *range, const char *name, double total, FILE *stream)
{
	char *printable = printable_copy(name);

	fprintf(stream, "%7.2f%% %7.2f%% %7.2f%% %14.1f  %s\n", 100 * (double)range->least / total,
		100 * shared_hits(range) / total, 100 * (double)range->greatest / total,
		shared_hits(range), printable);
	free(printable);
}

void trace_report(const struct trace *trace, FILE *stream)
{
	const struct ranges *ranges = &trace->ranges;
	const struct range none = {
		.least = trace->outside, .shared = trace->outside, .greatest = trace->outside};
	struct range *rows = xcalloc(ranges->count, sizeof *rows);
	size_t count = 0;

	for (size_t i = 0; i < ranges->count; i++)
		if (ranges->list[i].greatest)
			rows[count++] = ranges->list[i];
	sort_array_with(rows, count, sizeof *rows, compare_shares, (void *)&ranges->names);
	fprintf(stream, "%8s %8s %8s %14s  function\n", "least", "shared", "greatest",
		trace->has_calls ? "calls" : "hits");
	for (size_t i = 0; i < count; i++)
		print_row(&rows[i], range_name(ranges, &rows[i]), (double)trace->total, stream);
	print_row(&none, "(in no function)", (double)trace->total, stream);
	free(rows);
}
