#include "profile/graph.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"
#include "profile/fields.h"
#include "profile/symbol.h"

/* The function that "[main:1 @ parse:2 @ lex]" is a context of is lex. */
static name_id make_plain(struct names *names, name_id name)
{
	const char *text = names_text(names, name), *end = text + names->entries[name].length;

	if (*text == '[' && end[-1] == ']') {
		text++;
		end--;
		for (const char *at; (at = strstr(text, " @ "));)
			text = at + 3;
	}
	return symbol_intern(names, text, (size_t)(end - text));
}

/* Finds or adds the node for a name. Sets *merged if another name may lead to the same node. */
static inline node_id node_for(struct graph *graph, name_id name, bool *merged)
{
	name_id plain = by_name_get(&graph->plain_names, name);

	if (plain == NONE) {
		plain = make_plain(graph->names, name);
		by_name_set(&graph->plain_names, name, plain);
	}
	*merged |= plain != name;

	node_id node = by_name_get(&graph->by_name, plain);

	if (node == NONE) {
		GROW(graph->nodes, graph->node_capacity, graph->node_count + 1);
		node = (node_id)graph->node_count++;
		graph->nodes[node] = (struct node){.name = plain, .facts = NO_FACTS};
		by_name_set(&graph->by_name, plain, node);
	}
	return node;
}

static void add_function(struct graph *graph, struct node *node, const struct frame *function)
{
	const struct facts *more = &function->facts;
	struct facts *facts = &node->facts;

	node->cost = count_add(node->cost, function->total);
	node->head = count_add(node->head, function->head);
	if (!node->listed) {
		node->listed = true;
		*facts = *more;
		return;
	}
	/* Another context of the same function. */
	if (more->size > facts->size)
		facts->size = more->size;
	if (more->ran != NONE && (facts->ran == NONE || more->ran > facts->ran))
		facts->ran = more->ran;
	if (more->first < facts->first)
		facts->first = more->first;
	if (more->among > facts->among)
		facts->among = more->among;
	facts->inlined &= more->inlined;
	facts->other = fields_in_common(graph->names, facts->other, more->other);
}

static size_t caller_of(const void *edges, size_t edge)
{
	return ((const struct edge *)edges)[edge].caller;
}

static size_t callee_of(const void *edges, size_t edge)
{
	return ((const struct edge *)edges)[edge].callee;
}

/* A stable sort, in linear time. */
static void sort_edges(struct graph *graph, size_t (*key_of)(const void *, size_t))
{
	struct edge *sorted = xcalloc(graph->edge_count, sizeof *sorted);
	struct groups groups;

	groups_init(&groups, graph->node_count, graph->edge_count, key_of, graph->edges);
	for (size_t i = 0; i < graph->edge_count; i++)
		sorted[i] = graph->edges[groups.members[i]];
	groups_release(&groups);
	free(graph->edges);
	graph->edges = sorted;
	graph->edge_capacity = graph->edge_count;
}

/* With each caller's edges together, a repeat can only be of the last edge to its callee. */
static void combine_edges(struct graph *graph)
{
	uint32_t *last_edges = xcalloc(graph->node_count, sizeof *last_edges);
	uint32_t kept = 0;

	sort_edges(graph, caller_of);
	for (size_t i = 0; i < graph->edge_count; i++) {
		const struct edge edge = graph->edges[i];
		struct edge *last = &graph->edges[last_edges[edge.callee]];

		if (kept && last->caller == edge.caller && last->callee == edge.callee) {
			last->count = count_add(last->count, edge.count);
		} else {
			last_edges[edge.callee] = kept;
			graph->edges[kept++] = edge;
		}
	}
	graph->edge_count = kept;
	free(last_edges);
}

static void reset(struct graph *graph)
{
	for (size_t i = 0; i < graph->node_count; i++)
		by_name_set(&graph->by_name, graph->nodes[i].name, NONE);
	graph->node_count = graph->edge_count = 0;
	groups_release(&graph->calls);
	groups_release(&graph->callers);
}

void graph_flatten(struct graph *graph, const struct profile *profile)
{
	/* A profile that is already flat has each pair once, and needs no combining. */
	bool repeats = false;
	/* Whether a node has any count. It is kept apart from the nodes to stay in the cache. */
	bool *counted = xcalloc(profile->frame_count + profile->record_count, sizeof *counted);

	reset(graph);
	graph->names = profile->names;
	GROW(graph->frame_nodes, graph->frame_capacity, profile->frame_count);
	GROW(graph->edges, graph->edge_capacity, profile->record_count);
	for (size_t i = 0; i < profile->frame_count; i++) {
		const struct frame *frame = &profile->frames[i];

		if (frame->parent == NONE) {
			graph->frame_nodes[i] = node_for(graph, frame->name, &repeats);
			add_function(graph, &graph->nodes[graph->frame_nodes[i]], frame);
		} else {
			graph->frame_nodes[i] = graph->frame_nodes[frame->parent];
			repeats = true;
		}
	}
	for (size_t i = 0; i < profile->record_count; i++) {
		const struct record *record = &profile->records[i];
		const node_id caller = graph->frame_nodes[record->frame];

		counted[caller] |= record->count != 0;
		if (record->kind != RECORD_CALL)
			continue;

		const node_id callee = node_for(graph, record->target, &repeats);

		counted[callee] |= record->count != 0;
		repeats |= record->location.offset || record->location.discriminator;
		graph->edges[graph->edge_count++] = (struct edge){caller, callee, record->count};
	}
	for (size_t i = 0; i < graph->node_count; i++) {
		struct node *node = &graph->nodes[i];

		if (node->facts.ran == NONE)
			node->facts.ran = counted[i] || node->cost || node->head ? SHARE_ONE : 0;
	}
	free(counted);
	if (repeats)
		combine_edges(graph);
}

struct named_node {
	const char *text;
	node_id node;
};

static int compare_texts(const void *a, const void *b)
{
	return strcmp(((const struct named_node *)a)->text, ((const struct named_node *)b)->text);
}

/* Returns each node's new number. */
static node_id *sort_nodes(struct graph *graph)
{
	struct named_node *named = xcalloc(graph->node_count, sizeof *named);
	struct node *sorted = xcalloc(graph->node_count, sizeof *sorted);
	node_id *renumbered = xcalloc(graph->node_count, sizeof *renumbered);

	for (node_id node = 0; node < graph->node_count; node++)
		named[node] = (struct named_node){graph_name(graph, node), node};
	sort_array(named, graph->node_count, sizeof *named, compare_texts);
	for (node_id node = 0; node < graph->node_count; node++) {
		sorted[node] = graph->nodes[named[node].node];
		renumbered[named[node].node] = node;
	}
	for (node_id node = 0; node < graph->node_count; node++)
		by_name_set(&graph->by_name, sorted[node].name, node);
	free(named);
	free(graph->nodes);
	graph->nodes = sorted;
	graph->node_capacity = graph->node_count;
	return renumbered;
}

void graph_sort(struct graph *graph)
{
	node_id *renumbered = sort_nodes(graph);

	for (size_t i = 0; i < graph->edge_count; i++) {
		graph->edges[i].caller = renumbered[graph->edges[i].caller];
		graph->edges[i].callee = renumbered[graph->edges[i].callee];
	}
	free(renumbered);
	sort_edges(graph, callee_of);
	sort_edges(graph, caller_of);
	groups_release(&graph->calls);
	groups_release(&graph->callers);
	groups_init(&graph->calls, graph->node_count, graph->edge_count, caller_of, graph->edges);
	groups_init(&graph->callers, graph->node_count, graph->edge_count, callee_of, graph->edges);
}

void graph_init(struct graph *graph, const struct profile *profile)
{
	*graph = (struct graph){0};
	graph_flatten(graph, profile);
	graph_sort(graph);
}

void graph_release(struct graph *graph)
{
	groups_release(&graph->calls);
	groups_release(&graph->callers);
	free(graph->nodes);
	free(graph->edges);
	free(graph->frame_nodes);
	by_name_release(&graph->by_name);
	by_name_release(&graph->plain_names);
	*graph = (struct graph){0};
}

bool graph_has_runs(const struct graph *graph)
{
	for (size_t i = 0; i < graph->node_count; i++)
		if (graph->nodes[i].facts.ran)
			return true;
	return false;
}

bool graph_has_inlined(const struct graph *graph)
{
	for (size_t i = 0; i < graph->node_count; i++)
		if (graph->nodes[i].facts.inlined)
			return true;
	return false;
}

uint32_t graph_run_size(const struct graph *graph)
{
	uint64_t entered = 0;

	for (size_t i = 0; i < graph->node_count; i++)
		entered += graph->nodes[i].facts.inlined ? 0 : graph->nodes[i].facts.ran;
	return (uint32_t)count_scale(entered, 1, SHARE_ONE);
}

node_id graph_find(const struct graph *graph, const char *name)
{
	return by_name_get(&graph->by_name, names_find(graph->names, name, strlen(name)));
}
