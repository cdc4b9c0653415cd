#include "merge/pieces.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/number.h"
#include "profile/evidence.h"

/* Two pieces may have one number, and their order must not matter even then. */
static bool supersedes(const struct names *names, const struct facts *a, const struct facts *b)
{
	const int orders[] = {COMPARE(a->ran, b->ran), COMPARE(b->first, a->first),
			      COMPARE(a->size, b->size), COMPARE(a->among, b->among),
			      COMPARE(b->inlined, a->inlined)};

	for (size_t i = 0; i < COUNT_OF(orders); i++)
		if (orders[i])
			return orders[i] > 0;
	return a->other == NONE || b->other == NONE ? b->other == NONE
						    : names_compare(names, a->other, b->other) > 0;
}

static node_id add_node(struct joined_pieces *joined, const struct node *from, uint64_t piece)
{
	struct graph *graph = &joined->graph;
	uint64_t *place = map_at(&joined->node_places, from->name, 0);

	if (!*place) {
		GROW(graph->nodes, graph->node_capacity, graph->node_count + 1);
		GROW(joined->node_pieces, joined->piece_capacity, graph->node_count + 1);
		graph->nodes[graph->node_count] = (struct node){from->name, .facts = from->facts};
		joined->node_pieces[graph->node_count] = 0;
		*place = ++graph->node_count;
	}

	const node_id id = (node_id)(*place - 1);
	struct node *to = &graph->nodes[id];
	const uint64_t rank = from->listed ? piece : 0;

	to->cost = count_add(to->cost, from->cost);
	to->head = count_add(to->head, from->head);
	to->listed |= from->listed;
	if (rank != joined->node_pieces[id] ? rank > joined->node_pieces[id]
					    : supersedes(graph->names, &from->facts, &to->facts)) {
		to->facts = from->facts;
		joined->node_pieces[id] = rank;
	}
	return id;
}

static void add_edge(struct joined_pieces *joined, node_id caller, node_id callee, uint64_t count)
{
	struct graph *graph = &joined->graph;
	uint64_t *place = map_at(&joined->edge_places, caller, callee);

	if (!*place) {
		GROW(graph->edges, graph->edge_capacity, graph->edge_count + 1);
		graph->edges[graph->edge_count] = (struct edge){caller, callee, 0};
		*place = ++graph->edge_count;
	}
	graph->edges[*place - 1].count = count_add(graph->edges[*place - 1].count, count);
}

static void add_header(struct joined_pieces *joined, const struct consensus_input *piece)
{
	const uint64_t number = meta_piece(piece->meta);

	if (number > joined->latest) {
		meta_release(&joined->meta);
		meta_update(&joined->meta, piece->meta);
		meta_remove(&joined->meta, "piece");
		meta_remove(&joined->meta, "recording");
		joined->latest = number;
		joined->source = piece->source;
	} else if (number == joined->latest) {
		meta_keep_common(&joined->meta, piece->meta);
	}
}

void joined_pieces_add(struct joined_pieces *joined, const struct consensus_input *piece,
		       uint64_t evidence)
{
	const struct graph *graph = piece->graph;
	const uint64_t number = meta_piece(piece->meta);
	node_id *places = xcalloc(graph->node_count, sizeof *places);

	add_header(joined, piece);
	joined->graph.names = graph->names;
	joined->weight = piece->weight;
	joined->evidence = evidence_add(joined->evidence, evidence);
	for (size_t i = 0; i < graph->node_count; i++)
		places[i] = add_node(joined, &graph->nodes[i], number);
	for (const struct edge *at = graph->edges; at < graph->edges + graph->edge_count; at++)
		add_edge(joined, places[at->caller], places[at->callee], at->count);
	free(places);
}

void joined_pieces_release(struct joined_pieces *joined)
{
	meta_release(&joined->meta);
	graph_release(&joined->graph);
	free(joined->node_pieces);
	map_release(&joined->node_places);
	map_release(&joined->edge_places);
	*joined = (struct joined_pieces){0};
}

name_id recording_of(const struct profile *profile, uint64_t weight)
{
	const char *recording = meta_recording(&profile->meta);
	const char *submitter = meta_get(&profile->meta, "submitter");

	if (!recording)
		return NONE;

	char *key = xasprintf("%s %" PRIu64 " %s", recording, weight, submitter ? submitter : "");
	const name_id name = names_intern(profile->names, key, strlen(key));

	free(key);
	return name;
}
