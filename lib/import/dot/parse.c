#include "import/dot/parse.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/limits.h"
#include "base/text.h"

/* {a b} -> {c d} makes many edges from little text, and a default label many labels. */
enum {
	LIMIT_IMPLIED_EDGES = 1000 * 1000,
	LIMIT_IMPLIED_BYTES = 64 << 20
};

static const char *const attribute_names[DOT_ATTRIBUTES] = {"label", "tooltip", "style", "weight",
							    "dir"};

#define NO_ATTRIBUTES ((struct dot_attributes){{NONE, NONE, NONE, NONE, NONE}})

/* What a graph or subgraph passes on to all that it holds. */
struct scope {
	struct dot_attributes node_defaults, edge_defaults;
	name_id cluster;
	bool is_cluster;
	size_t depth;
};

struct parser {
	struct lexer *lexer;
	struct dot_graph *graph;
	bool strict;
	struct by_name nodes;
	struct map pairs;    /* from, to: the edge's position plus 1, in a strict graph */
	struct map from, to; /* the distinct nodes at the ends of an edge */
	uint32_t *mentions;  /* the nodes of the outermost statement, as often as it names them */
	size_t mention_count, mention_capacity;
	size_t implied_edges;
};

static bool accept(struct parser *parser, int token)
{
	const bool found = parser->lexer->token == token;

	if (found)
		lexer_next(parser->lexer);
	return found;
}

static bool accept_keyword(struct parser *parser, const char *keyword)
{
	return lexer_is(parser->lexer, keyword) && accept(parser, TOKEN_WORD);
}

static bool at_id(const struct parser *parser)
{
	return parser->lexer->token == TOKEN_WORD || parser->lexer->token == TOKEN_STRING;
}

/* With id NULL, skips it. */
static bool read_id(struct parser *parser, const char *what, name_id *id)
{
	const struct buffer *text = &parser->lexer->text;

	if (!at_id(parser))
		return lexer_expected(parser->lexer, what);
	if (id)
		*id = names_intern(&parser->graph->texts, text->text, text->length);
	lexer_next(parser->lexer);
	return true;
}

static name_id *attribute_named(struct dot_attributes *attributes, const char *name)
{
	for (size_t i = 0; i < DOT_ATTRIBUTES; i++)
		if (equal(name, attribute_names[i]))
			return &attributes->values[i];
	return NULL;
}

static bool read_attributes(struct parser *parser, struct dot_attributes *attributes)
{
	while (accept(parser, '[')) {
		while (!accept(parser, ']')) {
			name_id *value = attribute_named(attributes, parser->lexer->text.text);

			if (!read_id(parser, "an attribute or ]", NULL))
				return false;
			if (!accept(parser, '='))
				return lexer_expected(parser->lexer, "= after an attribute");
			if (!read_id(parser, "a value", value))
				return false;
			if (!accept(parser, ','))
				accept(parser, ';');
		}
	}
	return true;
}

static void override(struct dot_attributes *attributes, const struct dot_attributes *with)
{
	for (size_t i = 0; i < DOT_ATTRIBUTES; i++)
		if (with->values[i] != NONE)
			attributes->values[i] = with->values[i];
}

static void mention(struct parser *parser, const struct scope *scope, name_id id)
{
	struct dot_graph *graph = parser->graph;
	uint32_t node = by_name_get(&parser->nodes, id);

	if (node == NONE) {
		GROW(graph->nodes, graph->node_capacity, graph->node_count + 1);
		node = (uint32_t)graph->node_count++;
		graph->nodes[node] = (struct dot_node){id, NONE, scope->node_defaults};
		by_name_set(&parser->nodes, id, node);
	}
	if (graph->nodes[node].cluster == NONE)
		graph->nodes[node].cluster = scope->cluster;
	GROW(parser->mentions, parser->mention_capacity, parser->mention_count + 1);
	parser->mentions[parser->mention_count++] = node;
}

/* a:port:side, b, c */
static bool read_nodes(struct parser *parser, const struct scope *scope, name_id id)
{
	for (;;) {
		mention(parser, scope, id);
		while (accept(parser, ':'))
			if (!read_id(parser, "a port (quote a name that has a colon)", NULL))
				return false;
		if (!accept(parser, ','))
			return true;
		if (!read_id(parser, "a node", &id))
			return false;
	}
}

static bool read_body(struct parser *parser, struct scope *scope);

static bool at_subgraph(const struct parser *parser)
{
	return parser->lexer->token == '{' || lexer_is(parser->lexer, "subgraph");
}

static bool read_subgraph(struct parser *parser, const struct scope *outer)
{
	struct scope scope = *outer;
	name_id id = NONE;

	if (++scope.depth > LIMIT_NESTING)
		return input_fail(parser->lexer->input, parser->lexer->error,
				  "subgraphs nest deeper than the limit of %d", LIMIT_NESTING);
	if (accept_keyword(parser, "subgraph") && at_id(parser))
		read_id(parser, "a name", &id);
	scope.is_cluster = after_prefix(dot_text(parser->graph, id), "cluster");
	if (scope.is_cluster)
		scope.cluster = id;
	if (scope.is_cluster && !map_find(&parser->graph->clusters, id, 0))
		*map_at(&parser->graph->clusters, id, 0) = NONE;
	return read_body(parser, &scope);
}

/* first is an id that was read already, or NONE. */
static bool read_end(struct parser *parser, const struct scope *scope, name_id first)
{
	if (first == NONE && at_subgraph(parser))
		return read_subgraph(parser, scope);
	return (first != NONE || read_id(parser, "a node", &first)) &&
	       read_nodes(parser, scope, first);
}

static void add_edge(struct parser *parser, struct dot_edge edge,
		     const struct dot_attributes *given)
{
	struct dot_graph *graph = parser->graph;
	uint64_t fresh = 0;
	uint64_t *position = parser->strict ? map_at(&parser->pairs, edge.from, edge.to) : &fresh;

	if (!*position) {
		GROW(graph->edges, graph->edge_capacity, graph->edge_count + 1);
		graph->edges[graph->edge_count] = edge;
		*position = ++graph->edge_count;
	}
	override(&graph->edges[*position - 1].attributes, given);
}

/* A subgraph has each node once, however often it mentions it. */
static void distinct_nodes(const struct parser *parser, const size_t bounds[2], struct map *nodes)
{
	map_reset(nodes);
	for (size_t i = bounds[0]; i < bounds[1]; i++)
		map_at(nodes, parser->mentions[i], 0);
}

/* Adds edges from the mentions between the first two bounds to those between the last two. */
static bool join(struct parser *parser, const size_t bounds[3], const struct scope *scope,
		 const struct dot_attributes *given)
{
	const uint64_t count = (uint64_t)(bounds[1] - bounds[0]) * (bounds[2] - bounds[1]);
	struct map *from = &parser->from, *to = &parser->to;

	if (!count)
		return true;
	if (count - 1 > LIMIT_IMPLIED_EDGES - parser->implied_edges)
		return input_fail(parser->lexer->input, parser->lexer->error,
				  "edges between sets of nodes pass the limit of %d",
				  LIMIT_IMPLIED_EDGES);
	parser->implied_edges += (size_t)(count - 1);
	distinct_nodes(parser, bounds, from);
	distinct_nodes(parser, bounds + 1, to);
	for (size_t i = 0; i < from->count; i++)
		for (size_t j = 0; j < to->count; j++)
			add_edge(parser,
				 (struct dot_edge){(uint32_t)from->entries[i].a,
						   (uint32_t)to->entries[j].a,
						   scope->edge_defaults},
				 given);
	return true;
}

static bool read_nodes_or_edges(struct parser *parser, const struct scope *scope, name_id first)
{
	struct dot_attributes given = NO_ATTRIBUTES;
	size_t *bounds = NULL, ends = 0, capacity = 0; /* where each end's mentions start */
	bool ok;

	do {
		GROW(bounds, capacity, ends + 2);
		bounds[ends] = parser->mention_count;
		ok = read_end(parser, scope, ends++ ? NONE : first);
	} while (ok && accept(parser, TOKEN_EDGE));
	bounds[ends] = parser->mention_count;
	ok = ok && read_attributes(parser, &given);
	for (size_t i = 1; ok && i < ends; i++)
		ok = join(parser, &bounds[i - 1], scope, &given);
	if (ends == 1 && first != NONE)
		for (size_t i = bounds[0]; i < bounds[1]; i++)
			override(&parser->graph->nodes[parser->mentions[i]].attributes, &given);
	free(bounds);
	return ok;
}

static bool read_defaults(struct parser *parser, struct dot_attributes *defaults)
{
	return parser->lexer->token == '['
		       ? read_attributes(parser, defaults)
		       : lexer_expected(parser->lexer,
					"[ after a keyword (quote a name that is one)");
}

static bool read_statement(struct parser *parser, struct scope *scope)
{
	struct dot_attributes own = NO_ATTRIBUTES;
	name_id first = NONE;
	bool ok;

	if (accept_keyword(parser, "node"))
		return read_defaults(parser, &scope->node_defaults);
	if (accept_keyword(parser, "edge"))
		return read_defaults(parser, &scope->edge_defaults);
	if (accept_keyword(parser, "graph"))
		ok = read_defaults(parser, &own);
	else if (!at_subgraph(parser) && !read_id(parser, "a statement or }", &first))
		return false;
	else if (first != NONE && accept(parser, '='))
		ok = read_id(parser, "a value",
			     attribute_named(&own, dot_text(parser->graph, first)));
	else
		return read_nodes_or_edges(parser, scope, first);
	if (scope->is_cluster && own.values[DOT_LABEL] != NONE)
		*map_at(&parser->graph->clusters, scope->cluster, 0) = own.values[DOT_LABEL];
	return ok;
}

static bool read_body(struct parser *parser, struct scope *scope)
{
	if (!accept(parser, '{'))
		return lexer_expected(parser->lexer, "{");
	while (!accept(parser, '}')) {
		if (!accept(parser, ';') && !read_statement(parser, scope))
			return false;
		if (!scope->depth)
			parser->mention_count = 0;
	}
	return true;
}

static uint64_t attribute_bytes(const struct dot_graph *graph, const struct dot_attributes *of)
{
	uint64_t bytes = 0;

	for (size_t i = 0; i < DOT_ATTRIBUTES; i++)
		if (of->values[i] != NONE)
			bytes += graph->texts.entries[of->values[i]].length;
	return bytes;
}

static bool check_repetition(const struct dot_graph *graph, struct lexer *lexer)
{
	uint64_t bytes = 0;

	for (size_t i = 0; i < graph->node_count; i++)
		bytes += attribute_bytes(graph, &graph->nodes[i].attributes);
	for (size_t i = 0; i < graph->edge_count; i++)
		bytes += attribute_bytes(graph, &graph->edges[i].attributes);
	return bytes <= input_offset(lexer->input) + LIMIT_IMPLIED_BYTES ||
	       input_fail(lexer->input, lexer->error,
			  "attributes that nodes or edges share add more than the limit of 64 MiB");
}

bool dot_parse(struct dot_graph *graph, struct lexer *lexer)
{
	struct parser parser = {.lexer = lexer, .graph = graph};
	struct scope scope = {NO_ATTRIBUTES, NO_ATTRIBUTES, NONE, false, 0};

	parser.strict = accept_keyword(&parser, "strict");
	if (!accept_keyword(&parser, "digraph") && !accept_keyword(&parser, "graph"))
		return lexer_expected(lexer, "a graph, which starts 'digraph {'");
	if (at_id(&parser))
		lexer_next(lexer);

	const bool ok = read_body(&parser, &scope);

	by_name_release(&parser.nodes);
	map_release(&parser.from);
	map_release(&parser.to);
	map_release(&parser.pairs);
	free(parser.mentions);
	return ok && lexer->token != TOKEN_BAD && check_repetition(graph, lexer);
}

void dot_graph_release(struct dot_graph *graph)
{
	names_release(&graph->texts);
	free(graph->nodes);
	free(graph->edges);
	map_release(&graph->clusters);
}
