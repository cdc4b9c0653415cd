/*
 * A node's label has the lines [process] [module] name TOTAL% (SELF%) [CALLS×], and an edge's
 * has PERCENT% [CALLS×].
 */
#include "base/number.h"
#include "base/text.h"
#include "import/callgrind/names.h"
#include "import/dot/dialect.h"

/* Percentages to four decimals are millionths. */
enum {
	PERCENT_DECIMALS = 4,
	WHOLE = 1000000
};

struct measures {
	size_t first; /* the line where they start */
	uint64_t total, self, times;
	bool has_percent, has_times;
};

/* The sign in UTF-8 or Latin-1. */
static bool is_times(const char *unit)
{
	return equal(unit, "\xc3\x97") || equal(unit, "\xd7");
}

static bool read_measure(const char *line, struct measures *measures)
{
	const bool own = *line == '(';
	const char *at = line + own;
	uint64_t value;

	if (scan_decimal(&at, &value) && !own && is_times(at)) {
		/* Samples may come before the calls, in the same form. */
		if (!measures->has_times)
			measures->times = value;
		return measures->has_times = true;
	}
	at = line + own;
	if (!scan_fixed(&at, PERCENT_DECIMALS, &value))
		return false;
	if (!equal(at, own ? "%)" : "%"))
		return equal(at, own ? ")" : "") && strpbrk(line, "(."); /* seconds */
	*(own ? &measures->self : &measures->total) = value;
	return measures->has_percent = true;
}

static struct measures read_measures(struct dot_reader *reader,
				     const struct dot_attributes *attributes)
{
	const struct label *label = dot_reader_label(reader, attributes, DOT_LABEL);
	struct measures measures = {.first = label->count};

	while (measures.first && read_measure(label->lines[measures.first - 1], &measures))
		measures.first--;
	return measures;
}

static bool recognise(struct dot_reader *reader)
{
	for (size_t i = 0; i < reader->graph->node_count; i++) {
		const struct measures measures =
			read_measures(reader, &reader->graph->nodes[i].attributes);

		if (measures.first && (measures.has_percent || measures.has_times))
			return true;
	}
	return false;
}

/* Where no time was sampled at all, gprof2dot gives every function 100% of it. */
static bool has_time(struct dot_reader *reader)
{
	size_t wholes = 0;

	for (size_t i = 0; i < reader->graph->node_count && wholes < 2; i++)
		wholes += read_measures(reader, &reader->graph->nodes[i].attributes).self == WHOLE;
	return wholes < 2;
}

static void read_node(struct dot_reader *reader, size_t position, bool timed, bool counts_calls)
{
	const struct dot_node *node = &reader->graph->nodes[position];
	const struct measures measures = read_measures(reader, &node->attributes);
	const char *const *lines = reader->label.lines;
	const char *name =
		measures.first ? lines[measures.first - 1] : dot_text(reader->graph, node->id);
	struct name_counts_function *function = dot_reader_add_function(
		reader, position, measures.first > 1 ? lines[measures.first - 2] : NULL, name,
		callgrind_name_length(name));

	if (timed)
		function->cost = count_add(function->cost, measures.self);
	if (counts_calls)
		function->entries = count_add(function->entries, measures.times);
	if (function->cost)
		reader->costs = "millionths";
}

static bool read_graph(struct dot_reader *reader)
{
	const struct dot_graph *graph = reader->graph;
	const bool timed = has_time(reader);
	bool counts_calls = false;

	for (size_t i = 0; i < graph->edge_count && !counts_calls; i++)
		counts_calls = read_measures(reader, &graph->edges[i].attributes).has_times;
	for (size_t i = 0; i < graph->node_count; i++)
		read_node(reader, i, timed, counts_calls);
	for (size_t i = 0; i < graph->edge_count; i++) {
		const struct measures measures = read_measures(reader, &graph->edges[i].attributes);

		dot_reader_add_call(reader, &graph->edges[i],
				    counts_calls ? measures.times : measures.total);
	}
	reader->edges = counts_calls ? "calls" : "millionths";
	return true;
}

const struct dialect gprof2dot_dialect = {
	"gprof2dot",
	"feed gprof2dot from gprof --no-demangle, perf script --no-demangle or valgrind "
	"--demangle=no",
	recognise,
	read_graph,
};
