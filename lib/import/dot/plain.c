/*
 * Graphs whose nodes are just names, and whose edges may have a number. Sediment's are such,
 * with fractions on the edges and a cluster for each binary.
 */
#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"
#include "import/dot/dialect.h"

enum {
	FRACTION_DECIMALS = 6
};

/* The text of the edge's number, from its label or else its weight; or NULL. */
static const char *edge_number(const struct dot_graph *graph, const struct dot_edge *edge)
{
	const char *text = skip_blanks(dot_text(graph, edge->attributes.values[DOT_LABEL]));

	if (!is_digit(text[*text == '.']))
		text = skip_blanks(dot_text(graph, edge->attributes.values[DOT_WEIGHT]));
	return is_digit(text[*text == '.']) ? text : NULL;
}

static bool is_fraction(const char *number)
{
	const char *rest = number + strspn(number, "0123456789");

	return (*rest == '.' && is_digit(rest[1])) || after_prefix(rest, "e-");
}

static bool has_fractions(const struct dot_graph *graph)
{
	for (size_t i = 0; i < graph->edge_count; i++) {
		const char *number = edge_number(graph, &graph->edges[i]);

		if (number && is_fraction(number))
			return true;
	}
	return false;
}

/* What follows the digits of 1,234 or 1.2k, and changes what they mean. */
static bool continues_number(const char *rest)
{
	if (*rest && strchr(",.'_", *rest))
		return is_digit(rest[1]);
	return *rest && strchr("kKMG", *rest) && (!rest[1] || strchr(" \\", rest[1]));
}

/* Doxygen's graphs of callers have the callee first, and the arrow turned round. */
static struct dot_edge as_drawn(const struct dot_graph *graph, struct dot_edge edge)
{
	if (equal(dot_text(graph, edge.attributes.values[DOT_DIRECTION]), "back"))
		return (struct dot_edge){edge.to, edge.from, edge.attributes};
	return edge;
}

static bool add_calls(struct dot_reader *reader)
{
	const struct dot_graph *graph = reader->graph;
	const unsigned decimals = has_fractions(graph) ? FRACTION_DECIMALS : 0;

	for (size_t i = 0; i < graph->edge_count; i++) {
		const struct dot_edge edge = as_drawn(graph, graph->edges[i]);
		const char *number = edge_number(graph, &edge), *rest = number ? number : "1";
		uint64_t count;

		if (!scan_fixed(&rest, decimals, &count))
			count = count_saturate();
		else if (continues_number(rest))
			return fail(reader->error,
				    "%s: the edge from %.80s to %.80s counts '%.40s'; write it "
				    "like 1234 or 1.5",
				    reader->input, dot_text(graph, graph->nodes[edge.from].id),
				    dot_text(graph, graph->nodes[edge.to].id), number);
		dot_reader_add_call(reader, &edge, count);
	}
	return true;
}

/* Such as 12, n12, Node12 and Node0x55d0c8, which say nothing without their labels. */
static bool is_anonymous(const char *id)
{
	static const char *const prefixes[] = {"", "n", "N", "node", "Node"};

	for (size_t i = 0; i < COUNT_OF(prefixes); i++)
		if (id_is_numbered(id, prefixes[i]))
			return true;
	return after_prefix(id, "Node0x");
}

static void add_function(struct dot_reader *reader, size_t position, const char *module)
{
	const struct dot_node *node = &reader->graph->nodes[position];
	const char *name = dot_text(reader->graph, node->id);
	size_t length = strlen(name);

	/* Graphviz itself writes label="\N", which stands for the id. */
	if (is_anonymous(name) &&
	    !equal(dot_text(reader->graph, node->attributes.values[DOT_LABEL]), "\\N") &&
	    dot_reader_label(reader, &node->attributes, DOT_LABEL)->count) {
		const bool is_record = *reader->label.lines[0] == '{';

		name = reader->label.lines[0] + is_record;
		length = strcspn(name, is_record ? "|}" : "");
	}
	dot_reader_add_function(reader, position, module, name, length);
}

static bool read_graph(struct dot_reader *reader)
{
	const struct dot_graph *graph = reader->graph;
	const bool is_sediment = reader->dialect == &sediment_dialect;

	for (size_t i = 0; i < graph->node_count; i++) {
		const uint64_t *label = map_find(&graph->clusters, graph->nodes[i].cluster, 0);

		add_function(reader, i,
			     is_sediment && label ? dot_text(graph, (name_id)*label) : NULL);
	}
	reader->edges = is_sediment ? "millionths" : NULL;
	return add_calls(reader);
}

static bool recognise_sediment(struct dot_reader *reader)
{
	const struct dot_graph *graph = reader->graph;

	for (size_t i = 0; i < graph->clusters.count; i++)
		if (!id_is_numbered(dot_text(graph, (name_id)graph->clusters.entries[i].a),
				    "cluster") ||
		    graph->clusters.entries[i].value == NONE)
			return false;
	return graph->clusters.count && has_fractions(graph);
}

const struct dialect sediment_dialect = {
	"sediment",
	"make the graph from perf report --no-demangle",
	recognise_sediment,
	read_graph,
};

const struct dialect plain_dialect = {
	"dot",
	"have the graph's writer leave names mangled",
	NULL,
	read_graph,
};
