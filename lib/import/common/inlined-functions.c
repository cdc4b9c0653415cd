#include "import/common/inlined-functions.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/binary-search.h"
#include "binary/inlined-instances.h"
#include "profile/graph.h"

/* What the blocks show of one inlined copy. */
struct evidence {
	uint32_t ran, first;
	frame_id frame; /* of its function, or if that has no name, of the one around it */
};

struct lister {
	struct profile *profile;
	const struct covered_block *blocks;
	size_t block_count;
	struct inline_reader *reader;
	struct graph before;  /* the profile without inlined functions */
	struct by_name names; /* by origin */
	struct map calls;     /* the callers and callees that have a count, by name */
	struct evidence *instances;
	size_t instance_capacity;
};

static bool is_stronger(uint32_t ran, uint32_t first, uint32_t other_ran, uint32_t other_first)
{
	return ran > other_ran || (ran == other_ran && first < other_first);
}

static void add_evidence(struct evidence *evidence, uint32_t ran, uint32_t first)
{
	if (is_stronger(ran, first, evidence->ran, evidence->first)) {
		evidence->ran = ran;
		evidence->first = first;
	}
}

static uint64_t end_of(const struct covered_block *block)
{
	return block->address + block->size;
}

static void weigh_range(const struct lister *lister, const struct inlined_range *range)
{
	const struct covered_block *blocks = lister->blocks;
	struct evidence *evidence = &lister->instances[range->instance];
	size_t at = SEARCH_UP_TO(blocks, lister->block_count, address, range->start);

	if (at && range->start < end_of(&blocks[at - 1])) {
		const struct covered_block *block = &blocks[at - 1];
		/* A point between two blocks may belong to either, so both must have run. */
		const bool shared = range->start == range->end && at > 1 &&
				    end_of(block - 1) == range->start;

		if (shared && block[-1].ran < block->ran)
			block--;
		add_evidence(evidence, block->ran, block->first);
	}
	for (; at < lister->block_count && blocks[at].address < range->end; at++)
		add_evidence(evidence, blocks[at].ran, blocks[at].first);
}

static name_id name_of(struct lister *lister, uint32_t origin)
{
	if (by_name_get(&lister->names, origin) == NONE) {
		char *text = inline_reader_name(lister->reader, origin);

		if (text)
			by_name_set(&lister->names, origin,
				    profile_name(lister->profile, text, strlen(text)));
		free(text);
	}
	return by_name_get(&lister->names, origin);
}

static frame_id list_function(struct lister *lister, frame_id caller, name_id name,
			      const struct evidence *evidence)
{
	struct profile *profile = lister->profile;
	const node_id node = by_name_get(&lister->before.by_name, name);
	const uint32_t own_ran = node == NONE ? 0 : lister->before.nodes[node].facts.ran;
	const frame_id frame = profile_frame(profile, name);
	struct facts *facts = &profile->frames[frame].facts;

	if (own_ran && evidence->first == NONE)
		return frame;
	if (!own_ran && !facts->inlined) {
		facts->inlined = true;
		facts->size = facts->ran = 0;
	}
	if (evidence->ran > own_ran &&
	    is_stronger(evidence->ran, evidence->first, facts->ran, facts->first)) {
		facts->ran = evidence->ran;
		facts->first = evidence->first;
	}

	uint64_t *called = map_at(&lister->calls, profile->frames[caller].name, name);

	if (!*called && caller != frame)
		profile_add_call(profile, caller, NO_LOCATION, name, 1);
	*called = true;
	return frame;
}

static void list_instances(struct lister *lister, const struct symbol *function)
{
	const struct inlined_instances *found = inline_reader_instances(lister->reader, function);

	GROW(lister->instances, lister->instance_capacity, found->count);

	struct evidence *instances = lister->instances;

	for (size_t i = 0; i < found->count; i++)
		instances[i] = (struct evidence){0, NONE, NONE};
	for (size_t i = 0; i < found->range_count; i++)
		weigh_range(lister, &found->ranges[i]);
	for (size_t i = found->count; i--;)
		if (found->list[i].parent != NONE)
			add_evidence(&instances[found->list[i].parent], instances[i].ran,
				     instances[i].first);
	for (size_t i = 0; i < found->count; i++) {
		if (!instances[i].ran)
			continue;

		const uint32_t parent = found->list[i].parent;
		const name_id name = name_of(lister, found->list[i].origin);
		const frame_id caller = parent != NONE
						? instances[parent].frame
						: profile_function(lister->profile, function->name);

		instances[i].frame =
			name == NONE ? caller : list_function(lister, caller, name, &instances[i]);
	}
}

void profile_add_inlined_functions(struct profile *profile, const struct binary *binary,
				   const struct covered_block *blocks, size_t count)
{
	struct lister lister = {profile, blocks, count,
				.reader = count ? inline_reader_open(binary) : NULL};
	const struct graph *before = &lister.before;
	const struct symbol *last = NULL;

	if (!lister.reader)
		return;
	graph_flatten(&lister.before, profile);
	for (size_t i = 0; i < before->edge_count; i++)
		*map_at(&lister.calls, before->nodes[before->edges[i].caller].name,
			before->nodes[before->edges[i].callee].name) = before->edges[i].count;
	for (size_t i = 0; i < count; i++) {
		const struct symbol *function =
			blocks[i].ran ? binary_function_at(binary, blocks[i].address) : NULL;

		if (function && function != last)
			list_instances(&lister, last = function);
	}
	inline_reader_close(lister.reader);
	graph_release(&lister.before);
	by_name_release(&lister.names);
	map_release(&lister.calls);
	free(lister.instances);
}
