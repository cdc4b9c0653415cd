/* Writing a subgraph in Graphviz's DOT language. */
#include <math.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/text.h"
#include "report/label.h"
#include "report/subgraph.h"

enum {
	LINE_BYTES = 28,
	SHORTEST_LINE = 6,
	/* Graphviz refuses a quoted string of 16 KiB, and an escape takes up to five bytes. */
	PIECE_BYTES = 2048,
};

/* Escapes printable text for a quoted string, in which Graphviz would expand \N and &lt;. */
static void write_escaped(const char *text, size_t length, FILE *stream)
{
	for (size_t i = 0; i < length; i++) {
		if (text[i] == '"' || text[i] == '\\')
			fputc('\\', stream);
		fputc(text[i], stream);
		if (text[i] == '&')
			fputs("amp;", stream);
		if ((i + 1) % PIECE_BYTES == 0)
			fputs("\" + \"", stream);
	}
}

static void write_string(const char *text, FILE *stream)
{
	char *printable = printable_copy(text);

	write_escaped(printable, strlen(printable), stream);
	free(printable);
}

/* Where a long name's second line starts: at the scope or parameters nearest to its middle. */
static size_t break_of(const char *name)
{
	const size_t length = strlen(name);
	size_t best = 0;

	for (size_t at = SHORTEST_LINE; at < length && length > LINE_BYTES; at++) {
		const bool parameters = name[at] == '(' && name[at + 1] != ')';

		if ((parameters || after_prefix(name + at - 2, "::")) && at + best < length)
			best = at;
		if (parameters)
			break;
	}
	return best;
}

static void write_name(const char *symbol, size_t width, FILE *stream)
{
	char *name = label_function(symbol, width);
	const size_t first_line = break_of(name);

	write_escaped(name, first_line, stream);
	fputs(first_line ? "\\n\" + \"" : "", stream);
	write_escaped(name + first_line, strlen(name + first_line), stream);
	free(name);
}

/* From pale yellow to orange, light enough for black text. */
static void write_fill(double heat, FILE *stream)
{
	fprintf(stream, ", fillcolor=\"#ff%02x%02x\"", (unsigned)(248 - 105 * heat),
		(unsigned)(225 - 150 * heat));
}

static void write_node(const struct subgraph *subgraph, node_id id, size_t name_width, FILE *stream)
{
	const struct hot_functions *hot = subgraph->hot;
	const struct node *node = &hot->graph.nodes[id];
	const char *symbol = graph_name(&hot->graph, id);

	fprintf(stream, "\tn%u [label=\"", id);
	write_name(symbol, name_width, stream);
	if (node->cost)
		fprintf(stream, "\\n%s", label_share((double)node->cost / hot->cost).text);
	else if (node->facts.inlined)
		fputs("\\n(inlined)", stream);
	fputs("\", tooltip=\"", stream);
	write_string(symbol, stream);
	fputc('"', stream);
	if (node->cost)
		write_fill((double)node->cost / (double)hot->graph.nodes[hot->hottest[0]].cost,
			   stream);
	fputs("];\n", stream);
}

static void write_arrow(const struct arrow *arrow, uint64_t busiest, FILE *stream)
{
	const double weight = busiest ? sqrt((double)arrow->count / (double)busiest) : 0;

	fprintf(stream, "\tn%u -> n%u [penwidth=%.1f", arrow->caller, arrow->callee,
		1 + 3 * weight);
	if (arrow->skipped)
		fprintf(stream, ", label=\"via %zu\"", arrow->skipped);
	if (arrow->skipped || !arrow->count)
		fprintf(stream, ", style=%s", arrow->count ? "dashed" : "dotted");
	if (!arrow->primary)
		fputs(", color=\"#b8bec6\", weight=0", stream);
	fputs("];\n", stream);
}

static void write_key(const struct subgraph *subgraph, FILE *stream)
{
	bool skips = false, unseen = false;

	for (size_t i = 0; i < subgraph->arrow_count; i++) {
		skips |= subgraph->arrows[i].skipped > 0;
		unseen |= !subgraph->arrows[i].count;
	}
	if (skips)
		fputs("via N: through N functions that are not drawn\\l", stream);
	if (unseen)
		fputs("dotted: a call in the code that was not seen\\l", stream);
}

static void write_title(const struct subgraph *subgraph, FILE *stream)
{
	const struct hot_functions *hot = subgraph->hot;
	char *binary = meta_get_string(&hot->profile->meta, "binary");
	size_t shown = 0;
	double cost = 0;

	for (node_id node = 0; node < hot->graph.node_count; node++) {
		shown += subgraph->shown[node];
		cost += subgraph->shown[node] ? (double)hot->graph.nodes[node].cost : 0;
	}
	fputs("\tlabel=\"", stream);
	if (binary) {
		write_string(binary, stream);
		fputs(": ", stream);
	}
	fprintf(stream, "%s of %s functions", label_count(shown).text,
		label_count(hot->graph.node_count).text);
	if (hot->cost > 0)
		fprintf(stream, ", with %s of the cost", label_share(cost / hot->cost).text);
	fputs("\\l", stream);
	write_key(subgraph, stream);
	fputs("\";\n", stream);
	free(binary);
}

void subgraph_write_dot(const struct subgraph *subgraph, size_t name_width, FILE *stream)
{
	const struct hot_functions *hot = subgraph->hot;
	uint64_t busiest = 0;

	fputs("digraph profile {\n"
	      "\tgraph [rankdir=LR, nodesep=0.16, ranksep=0.25, pad=0.2, labelloc=t, labeljust=l,\n"
	      "\t\tfontname=Helvetica, fontsize=12];\n"
	      "\tnode [shape=box, style=\"filled,rounded\", height=0.3, margin=\"0.1,0.05\",\n"
	      "\t\tcolor=\"#8a929c\", fillcolor=\"#f1f3f5\", fontname=Helvetica, fontsize=10];\n"
	      "\tedge [color=\"#4a5560\", arrowsize=0.6, fontcolor=\"#4a5560\",\n"
	      "\t\tfontname=Helvetica, fontsize=9];\n",
	      stream);
	write_title(subgraph, stream);
	for (size_t i = 0; i < hot->graph.node_count; i++)
		if (subgraph->shown[hot->hottest[i]])
			write_node(subgraph, hot->hottest[i], name_width, stream);
	for (size_t i = 0; i < subgraph->arrow_count; i++)
		if (subgraph->arrows[i].count > busiest)
			busiest = subgraph->arrows[i].count;
	for (size_t i = 0; i < subgraph->arrow_count; i++)
		write_arrow(&subgraph->arrows[i], busiest, stream);
	fputs("}\n", stream);
}
