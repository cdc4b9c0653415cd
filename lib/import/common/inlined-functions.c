#include "import/common/inlined-functions.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/binary-search.h"
#include "base/pair-map.h"
#include "base/text.h"
#include "import/common/function-facts.h"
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
	struct graph before;  /* the profile as it was given */
	struct by_name names; /* by origin */
	struct map calls;     /* the callers and callees that have a count, by name */
	bool has_lines;
	struct map first_lines; /* by frame: the first with a count, as offset and discriminator */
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

static void weigh_range(const struct lister *lister, const struct symbol *function,
			const struct inlined_range *range)
{
	const struct covered_block *blocks = lister->blocks;
	struct evidence *evidence = &lister->instances[range->instance];
	size_t at = SEARCH_UP_TO(blocks, lister->block_count, address, range->start);

	if (at && range->start < end_of(&blocks[at - 1])) {
		const struct covered_block *block = &blocks[at - 1];
		/* A point between two blocks may belong to either, so both must have run. */
		const bool shared = range->start == range->end && at > 1 &&
				    range->start != function->address &&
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

/* The share of runs that entered the function's own code. */
static uint32_t own_share(const struct lister *lister, name_id name)
{
	const node_id node = by_name_get(&lister->before.by_name, name);

	return node == NONE || lister->before.nodes[node].facts.inlined
		       ? 0
		       : lister->before.nodes[node].facts.ran;
}

static void find_first_lines(struct lister *lister)
{
	const struct profile *profile = lister->profile;

	for (size_t i = 0; i < profile->record_count; i++) {
		const struct record *record = &profile->records[i];
		const uint64_t line =
			(uint64_t)record->location.offset << 32 | record->location.discriminator;
		const uint64_t *first = map_find(&lister->first_lines, record->frame, 0);

		if (record->count && (!first || line < *first))
			*map_at(&lister->first_lines, record->frame, 0) = line;
	}
}

/*
 * Where the call to an instance stands. A compiler would take a new line of a real function for
 * one that never ran, so there the call joins a line that has a count, or else comes after all.
 */
static struct location site_of_call(const struct lister *lister, frame_id caller,
				    const struct inlined_instances *found, size_t instance)
{
	const struct inlined_instance *call = &found->list[instance];

	if (!lister->has_lines)
		return NO_LOCATION;
	if (call->parent != NONE && lister->profile->frames[caller].facts.inlined) {
		const uint32_t declared_at =
			inline_reader_declared_at(lister->reader, found->list[call->parent].origin);

		return (struct location){(call->call_line - declared_at) & UINT16_MAX, 0};
	}

	const uint64_t *line = map_find(&lister->first_lines, caller, 0);

	return line ? (struct location){(uint32_t)(*line >> 32), (uint32_t)*line}
		    : (struct location){UINT16_MAX, 0};
}

static frame_id list_function(struct lister *lister, frame_id caller, struct location site,
			      name_id name, const struct evidence *evidence)
{
	struct profile *profile = lister->profile;
	const uint32_t own_ran = own_share(lister, name);
	const frame_id frame = profile_frame(profile, name);
	struct facts *facts = &profile->frames[frame].facts;

	if (own_ran && evidence->first == NONE)
		return frame;
	/* A share that blocks measured replaces one that was inferred from counts. */
	if (!own_ran && (!facts->inlined || (facts->first == NONE && evidence->first != NONE))) {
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
		profile_add_call(profile, caller, site, name, 1);
	*called = true;
	return frame;
}

static void list_instances(struct lister *lister, const struct symbol *function)
{
	const struct inlined_instances *found = inline_reader_instances(lister->reader, function);
	const name_id own_name = found->count ? profile_name_of(lister->profile, function) : NONE;
	const uint32_t own_ran = own_share(lister, own_name);

	GROW(lister->instances, lister->instance_capacity, found->count);

	struct evidence *instances = lister->instances;

	for (size_t i = 0; i < found->count; i++)
		instances[i] = (struct evidence){0, NONE, NONE};
	for (size_t i = 0; i < found->range_count; i++)
		weigh_range(lister, function, &found->ranges[i]);
	for (size_t i = found->count; i--;)
		if (found->list[i].parent != NONE)
			add_evidence(&instances[found->list[i].parent], instances[i].ran,
				     instances[i].first);
	for (size_t i = 0; i < found->count; i++) {
		if (!instances[i].ran)
			continue;

		const uint32_t parent = found->list[i].parent;
		const name_id name = name_of(lister, found->list[i].origin);
		const frame_id caller = parent != NONE ? instances[parent].frame
						       : profile_frame(lister->profile, own_name);

		if (instances[i].first == NONE && own_ran && instances[i].ran > own_ran)
			instances[i].ran = own_ran;
		instances[i].frame = name == NONE
					     ? caller
					     : list_function(lister, caller,
							     site_of_call(lister, caller, found, i),
							     name, &instances[i]);
	}
}

void profile_add_inlined_functions(struct profile *profile, const struct binary *binary,
				   struct inline_reader *reader, const struct covered_block *blocks,
				   size_t count)
{
	const char *offsets = meta_get(&profile->meta, "offsets");
	struct lister lister = {profile, blocks, count, reader,
				.has_lines = offsets && equal(offsets, "\"lines\"")};
	const struct graph *before = &lister.before;
	const struct symbol *last = NULL;

	if (lister.has_lines)
		find_first_lines(&lister);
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
	graph_release(&lister.before);
	by_name_release(&lister.names);
	map_release(&lister.calls);
	map_release(&lister.first_lines);
	free(lister.instances);
}
