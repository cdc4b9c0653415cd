#include "import/perf-script/sample.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/number.h"
#include "import/perf-script/script.h"

enum {
	/* How far along a chain the module of an inlined frame is sought. */
	NEIGHBOURS = 64
};

static bool is_kernel_address(uint64_t address)
{
	return address >> 63;
}

static struct module *module_named(struct text_sample *sample, const char *path)
{
	return module_cache_get(&sample->sampler->modules, path, NULL, NULL);
}

static struct module *module_of_path(struct text_sample *sample, struct slice path)
{
	const size_t length = slice_length(path);

	if (sample->path.length != length || memcmp(sample->path.text, path.start, length) != 0) {
		buffer_reset(&sample->path);
		buffer_add(&sample->path, path.start, length);
		sample->module = module_named(sample, sample->path.text);
	}
	return sample->module;
}

uint32_t text_sample_point(struct text_sample *sample, const struct printed_frame *frame,
			   enum origin origin)
{
	struct module *module =
		slice_length(frame->module) ? module_of_path(sample, frame->module) : NULL;

	if (!frame->has_address)
		return frame_counts_point(sample->counts, frame, module, ORIGIN_SYMBOL);
	if (!module && is_kernel_address(frame->address))
		module = module_named(sample, MODULE_KERNEL);

	const struct mapping *mapping =
		text_mappings_find(&sample->mappings, sample->pid, frame->address, module, origin);

	if (!mapping && !module && origin != ORIGIN_CHAIN && sample->sampler->spaces.mapping_count)
		module = module_named(sample, MODULE_UNKNOWN);
	if (!mapping)
		return frame_counts_point(sample->counts, frame, module, origin);

	struct printed_frame in_file = *frame;

	in_file.address += mapping->offset - mapping->start;
	return frame_counts_point(sample->counts, &in_file, mapping->module, ORIGIN_MAPPING);
}

/*
 * perf repeats an address for each function inlined there, outermost last, and does not always
 * mark those. Recursion looks the same, but its innermost step still shows.
 */
void text_sample_add_frame(struct text_sample *sample, uint32_t position)
{
	const struct point *points = sample->counts->points, *point = &points[position];
	const struct point *last =
		sample->frame_count ? &points[sample->frames[sample->frame_count - 1]] : NULL;

	if (last && last->address == point->address &&
	    (last->module == point->module || !last->module || last->guessed))
		sample->frame_count--;
	GROW(sample->frames, sample->frame_capacity, sample->frame_count + 1);
	sample->frames[sample->frame_count++] = position;
}

void text_sample_add_branch(struct text_sample *sample, const struct printed_branch *branch)
{
	GROW(sample->branches, sample->branch_capacity, sample->branch_count + 2);
	sample->branches[sample->branch_count++] =
		text_sample_point(sample, &branch->from, ORIGIN_BRANCH);
	sample->branches[sample->branch_count++] =
		text_sample_point(sample, &branch->to, ORIGIN_BRANCH);
}

void text_sample_add_record(struct text_sample *sample, const char *text)
{
	text_mappings_add(&sample->mappings, text);
	/* A build-id makes the same path another module. */
	buffer_reset(&sample->path);
}

static struct module *unnamed_module(struct text_sample *sample)
{
	const char *wanted = sample->sampler->modules.wanted;

	if (sample->mappings.wanted)
		return sample->mappings.wanted;
	return module_named(sample, wanted && *wanted ? wanted : MODULE_UNNAMED);
}

/* A function whose debug name is not its symbol's shows only as (inlined), in no module. */
static struct module *nearest_module(struct text_sample *sample, size_t at)
{
	const struct point *points = sample->counts->points, *point = &points[sample->frames[at]];
	struct module *nearest = NULL;
	uint64_t least = UINT64_MAX;

	for (size_t i = at < NEIGHBOURS ? 0 : at - NEIGHBOURS;
	     i < sample->frame_count && i <= at + NEIGHBOURS; i++) {
		const struct point *other = &points[sample->frames[i]];
		const uint64_t distance = other->address > point->address
						  ? other->address - point->address
						  : point->address - other->address;

		if (other->module && !other->guessed && distance < least &&
		    module_is_orderable(other->module->path)) {
			nearest = other->module;
			least = distance;
		}
	}
	if (nearest)
		return nearest;
	return point->inlined ? module_named(sample, MODULE_UNKNOWN) : unnamed_module(sample);
}

/* A chain without modules has bare offsets. The newest branch went to where the sample is. */
static void guess_from_branches(struct text_sample *sample)
{
	const struct point *leaf = &sample->counts->points[sample->frames[0]];
	struct module *module = sample->counts->points[sample->branches[1]].module;

	if (!leaf->module && module &&
	    text_mappings_reach(&sample->mappings, module, leaf->address))
		frame_counts_guess(sample->counts, sample->frames[0], module);
}

static void guess_modules(struct text_sample *sample)
{
	struct frame_counts *counts = sample->counts;

	if (sample->frame_count && sample->branch_count)
		guess_from_branches(sample);
	for (size_t i = 0; i < sample->frame_count; i++)
		if (!counts->points[sample->frames[i]].module)
			frame_counts_guess(counts, sample->frames[i], nearest_module(sample, i));
	for (size_t i = 0; i < sample->branch_count; i++)
		if (!counts->points[sample->branches[i]].module)
			frame_counts_guess(counts, sample->branches[i], unnamed_module(sample));
}

static void count_chain(struct text_sample *sample)
{
	struct point *points = sample->counts->points;
	bool has_caller = false;

	sample->sampler->stacks++;
	for (size_t i = 1; i < sample->frame_count; i++) {
		const uint32_t site = sample->frames[i], callee = sample->frames[i - 1];
		struct module *module = points[site].module;

		module->sightings++;
		if (!module->counted)
			continue;
		/* What the kernel interrupted is no return address. */
		if (is_kernel_address(points[callee].address)) {
			points[site].seen = true;
			continue;
		}
		frame_counts_call(sample->counts, site, callee, sample->period,
				  sample->sampler->stacks);
		has_caller = true;
	}
	sample->sampler->with_stack += has_caller;
}

static void count_branches(struct text_sample *sample)
{
	for (size_t i = 0; i < sample->branch_count; i += 2) {
		const uint32_t *ends = &sample->branches[i];
		struct point *from = &sample->counts->points[ends[0]],
			     *to = &sample->counts->points[ends[1]];

		from->module->sightings++;
		to->module->sightings++;
		if (from->module->counted || to->module->counted) {
			from->seen = to->seen = true;
			map_add(&sample->counts->branches, ends[0], ends[1], sample->period);
		}
		if (i && to->module->counted)
			map_add(&sample->counts->ranges, ends[1], ends[-2], sample->period);
	}
	sample->sampler->with_branches++;
}

static void count_leaf(struct point *leaf, uint64_t weight, uint64_t samples)
{
	leaf->module->samples += samples;
	leaf->module->cost = count_add(leaf->module->cost, weight);
	if (leaf->module->counted) {
		leaf->cost = count_add(leaf->cost, weight);
		leaf->seen = true;
	}
}

/* A sample without a frame of its own ran on from where its newest branch went. */
void text_sample_count(struct text_sample *sample)
{
	guess_modules(sample);
	sample->sampler->samples++;
	if (sample->frame_count || sample->branch_count)
		count_leaf(&sample->counts->points[sample->frame_count ? sample->frames[0]
								       : sample->branches[1]],
			   sample->period, 1);
	if (sample->branch_count) {
		count_branches(sample);
		return;
	}
	count_chain(sample);
	if (sample->cookie) {
		/* Text may not name the thread, so the cookie alone is the key. */
		deferred_add(&sample->sampler->deferred, sample->cookie, 0, sample->period,
			     !sample->frame_count);
		sample->unplaced += !sample->frame_count;
	}
}

void text_sample_count_deferred(struct text_sample *sample)
{
	if (!sample->frame_count)
		return;

	const struct waiting waiting = deferred_take(&sample->sampler->deferred, sample->cookie, 0);
	struct point *leaf = &sample->counts->points[sample->frames[0]];

	if (!waiting.weight)
		return;
	guess_modules(sample);
	count_leaf(leaf, waiting.unplaced_weight, waiting.unplaced_samples);
	leaf->module->sightings += !waiting.unplaced_samples;
	sample->unplaced -= waiting.unplaced_samples;
	sample->period = waiting.weight;
	count_chain(sample);
}

void text_sample_release(struct text_sample *sample)
{
	free(sample->frames);
	free(sample->branches);
	text_mappings_release(&sample->mappings);
	buffer_release(&sample->path);
}
