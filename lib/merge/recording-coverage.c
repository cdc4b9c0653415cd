#include "merge/recording-coverage.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

void recording_coverages_add(struct recording_coverages *all, const struct meta *meta,
			     const struct graph *graph, uint64_t runs)
{
	const char *id = meta_recording(meta);
	const name_id index = names_intern(&all->ids, id, strlen(id));
	const uint64_t piece = meta_piece(meta);

	if (index == all->count) {
		GROW(all->recordings, all->capacity, all->count + 1);
		all->recordings[all->count++] = (struct recording_coverage){0};
	}

	struct recording_coverage *recording = &all->recordings[index];

	if (piece > recording->piece) {
		recording->piece = piece;
		recording->runs = runs;
	}
	for (size_t i = 0; i < graph->node_count; i++) {
		const struct node *node = &graph->nodes[i];
		uint64_t *place = map_at(&all->places, index, node->name);

		if (!*place) {
			*place = ++recording->node_count;
			GROW(recording->nodes, recording->node_capacity, recording->node_count);
			GROW(recording->node_pieces, recording->piece_capacity,
			     recording->node_count);
		} else {
			/* A piece of samples alone may miss a function that has already run. */
			const bool ran = node->facts.ran;
			const bool had_run = recording->nodes[*place - 1].facts.ran;

			if (ran == had_run ? piece <= recording->node_pieces[*place - 1] : had_run)
				continue;
		}
		recording->nodes[*place - 1] = *node;
		recording->node_pieces[*place - 1] = piece;
	}
}

struct graph recording_coverage_finish(struct recording_coverage *recording, struct names *names)
{
	/* An earlier piece may have continued a list of blocks at another entry. */
	for (size_t i = 0; i < recording->node_count; i++)
		if (recording->node_pieces[i] != recording->piece && !recording->nodes[i].facts.ran)
			recording->nodes[i].facts.other = NONE;
	return (struct graph){
		.names = names, .nodes = recording->nodes, .node_count = recording->node_count};
}

void recording_coverages_release(struct recording_coverages *all)
{
	for (size_t i = 0; i < all->count; i++) {
		free(all->recordings[i].nodes);
		free(all->recordings[i].node_pieces);
	}
	free(all->recordings);
	names_release(&all->ids);
	map_release(&all->places);
	*all = (struct recording_coverages){0};
}
