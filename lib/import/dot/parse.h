/* A graph in Graphviz's DOT language, with the few attributes that profilers put counts in. */
#ifndef IMPORT_DOT_PARSE_H
#define IMPORT_DOT_PARSE_H

#include "base/names.h"
#include "base/pair-map.h"
#include "import/dot/lexer.h"

enum dot_attribute {
	DOT_LABEL,
	DOT_TOOLTIP,
	DOT_STYLE,
	DOT_WEIGHT,
	DOT_DIRECTION,
	DOT_ATTRIBUTES
};

/* Each is in the graph's texts, or NONE. */
struct dot_attributes {
	name_id values[DOT_ATTRIBUTES];
};

struct dot_node {
	name_id id;
	name_id cluster; /* the id of the first that mentions it; or NONE */
	struct dot_attributes attributes;
};

struct dot_edge {
	uint32_t from, to;
	struct dot_attributes attributes;
};

/* Starts zeroed. */
struct dot_graph {
	struct names texts;
	struct dot_node *nodes;
	struct dot_edge *edges;
	size_t node_count, node_capacity, edge_count, edge_capacity;
	struct map clusters; /* id, 0: its label, or NONE */
};

/* Reads the graph that starts at the current token into an empty one. */
bool dot_parse(struct dot_graph *graph, struct lexer *lexer);
void dot_graph_release(struct dot_graph *graph);

/* "" if it is not set. */
static inline const char *dot_text(const struct dot_graph *graph, name_id text)
{
	return text == NONE ? "" : names_text(&graph->texts, text);
}

#endif
