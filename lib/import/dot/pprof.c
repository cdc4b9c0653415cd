/*
 * A function's id is N1, N2 and so on. Its label ends "FLAT (p%)" and perhaps "of CUM (p%)", and
 * its tooltip is "NAME (CUM)". The older pprof of gperftools writes no tooltip.
 */
#include <stdlib.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"
#include "import/dot/dialect.h"

enum {
	DECIMALS = 2
};

#define SECOND UINT64_C(1000000000)

static const struct unit {
	const char *suffix, *measure;
	uint64_t factor;
} units[] = {
	{"ns", "nanoseconds", 1},
	{"us", "nanoseconds", 1000},
	{"\xc2\xb5s", "nanoseconds", 1000},
	{"ms", "nanoseconds", 1000000},
	{"s", "nanoseconds", SECOND},
	{"mins", "nanoseconds", 60 * SECOND},
	{"hrs", "nanoseconds", 3600 * SECOND},
	{"days", "nanoseconds", 86400 * SECOND},
	{"B", "bytes", 1},
	{"kB", "bytes", UINT64_C(1) << 10},
	{"MB", "bytes", UINT64_C(1) << 20},
	{"GB", "bytes", UINT64_C(1) << 30},
	{"TB", "bytes", UINT64_C(1) << 40},
	{"PB", "bytes", UINT64_C(1) << 50},
	{"", "samples", 1},
};

static bool read_value(struct dot_reader *reader, const char *text, uint64_t *value)
{
	const char *at = text;

	if (!scan_fixed(&at, DECIMALS, value))
		return fail(reader->error, "%s: pprof's value '%.40s' is not a count%s",
			    reader->input, text,
			    *text == '-' ? "; a difference of profiles cannot be used" : "");

	const struct unit *unit = units;

	/* Any other unit is never scaled. */
	for (const char *end; *unit->suffix; unit++)
		if ((end = after_prefix(at, unit->suffix)) && (!*end || *end == ' '))
			break;
	*value = count_scale(*value, unit->factor, 100);
	if (*value)
		reader->costs = reader->edges = unit->measure;
	return true;
}

static bool is_function(struct dot_reader *reader, const struct dot_node *node)
{
	if (!id_is_numbered(dot_text(reader->graph, node->id), "N"))
		return false;

	const struct label *label = dot_reader_label(reader, &node->attributes, DOT_LABEL);

	return label->count > 1 && (ends_with(label->lines[label->count - 1], "%)") ||
				    equal(label->lines[label->count - 1], "0"));
}

static bool recognise(struct dot_reader *reader)
{
	for (size_t i = 0; i < reader->graph->node_count; i++)
		if (is_function(reader, &reader->graph->nodes[i]))
			return true;
	return false;
}

/* The line of the current label that starts with the function's own cost. */
static size_t flat_line(const struct label *label)
{
	return label->count - 1 - (after_prefix(label->lines[label->count - 1], "of ") != NULL);
}

static void read_name(struct dot_reader *reader, const struct dot_node *node, struct buffer *name)
{
	const struct label *label = dot_reader_label(reader, &node->attributes, DOT_TOOLTIP);
	const char *end = label->count ? strrchr(label->lines[0], '(') : NULL;

	buffer_reset(name);
	if (end && end > label->lines[0]) {
		buffer_add(name, label->lines[0], (size_t)(end - 1 - label->lines[0]));
		return;
	}
	label = dot_reader_label(reader, &node->attributes, DOT_LABEL);
	for (size_t i = 0; i < flat_line(label); i++)
		buffer_printf(name, "%s%s", i ? "::" : "", label->lines[i]);
}

/* What is known of each node before any becomes a function. */
struct entry {
	uint32_t owner;	  /* itself, or a node that it is inlined into */
	uint32_t inliner; /* the busiest node that inlines it; or NONE */
	uint64_t inlined, cost;
	bool is_function, called;
};

static uint32_t find_owner(struct entry *entries, uint32_t node)
{
	while (entries[node].owner != node)
		node = entries[node].owner = entries[entries[node].owner].owner;
	return node;
}

/* Sets the count of each edge that is a call, and notes which functions are inlined. */
static bool read_edges(struct dot_reader *reader, struct entry *entries, uint64_t *calls)
{
	const struct dot_graph *graph = reader->graph;

	for (size_t i = 0; i < graph->edge_count; i++) {
		const struct dot_edge *edge = &graph->edges[i];
		const struct label *label = dot_reader_label(reader, &edge->attributes, DOT_LABEL);
		struct entry *callee = &entries[edge->to];
		uint64_t value = 1;

		if (!entries[edge->from].is_function || !callee->is_function)
			continue;
		if (label->count && !read_value(reader, label->lines[0], &value))
			return false;
		if (label->count < 2 || !equal(label->lines[1], "(inline)")) {
			callee->called = true;
			/* A dotted edge bridges functions that were left out. */
			if (!strstr(dot_text(graph, edge->attributes.values[DOT_STYLE]), "dotted"))
				calls[i] = value ? value : 1;
		} else if (callee->inliner == NONE || value > callee->inlined) {
			callee->inliner = edge->from;
			callee->inlined = value;
		}
	}
	return true;
}

static void add_functions(struct dot_reader *reader, struct entry *entries)
{
	const struct dot_graph *graph = reader->graph;
	/* The legend is a node named after its first line. */
	const char *binary = after_prefix(dot_text(graph, graph->nodes[0].id), "File: ");
	struct buffer name = {0};

	/* Code that was only ever inlined has no symbol, so it goes to the function around it. */
	for (size_t i = 0; i < graph->node_count; i++)
		if (!entries[i].called && entries[i].inliner != NONE)
			entries[i].owner = find_owner(entries, entries[i].inliner);
	for (uint32_t i = 0; i < graph->node_count; i++) {
		if (!entries[i].is_function || entries[i].owner != i)
			continue;
		read_name(reader, &graph->nodes[i], &name);
		/* [libc.so.6] and <unknown> stand for code without symbols. */
		dot_reader_add_function(reader, i,
					*name.text == '[' || equal(name.text, "<unknown>")
						? FOREIGN_MODULE
						: binary,
					name.text, name.length);
	}
	for (uint32_t i = 0; i < graph->node_count; i++) {
		if (!entries[i].is_function)
			continue;
		reader->functions[i] = reader->functions[find_owner(entries, i)];

		uint64_t *cost = &reader->counts->functions[reader->functions[i]].cost;

		*cost = count_add(*cost, entries[i].cost);
	}
	buffer_release(&name);
}

static bool read_graph(struct dot_reader *reader)
{
	const struct dot_graph *graph = reader->graph;
	struct entry *entries = xcalloc(graph->node_count, sizeof *entries);
	uint64_t *calls = xcalloc(graph->edge_count, sizeof *calls);
	bool ok = true;

	for (uint32_t i = 0; ok && i < graph->node_count; i++) {
		entries[i] = (struct entry){.owner = i, .inliner = NONE};
		entries[i].is_function = is_function(reader, &graph->nodes[i]);
		ok = !entries[i].is_function ||
		     read_value(reader, reader->label.lines[flat_line(&reader->label)],
				&entries[i].cost);
	}
	ok = ok && read_edges(reader, entries, calls);
	if (ok)
		add_functions(reader, entries);
	for (size_t i = 0; ok && i < graph->edge_count; i++)
		if (calls[i])
			dot_reader_add_call(reader, &graph->edges[i], calls[i]);
	free(calls);
	free(entries);
	return ok;
}

const struct dialect pprof_dialect = {
	"pprof",
	"run pprof with -symbolize=demangle=none",
	recognise,
	read_graph,
};
