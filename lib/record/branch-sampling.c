#include "record/branch-sampling.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/number.h"
#include "emulate/emulator.h"
#include "record/arch.h"
#include "record/block-breakpoints.h"
#include "record/procfs.h"

enum {
	TRACE_INSTRUCTIONS = 10000,
	/* A trace that ends early stands for as much time as any other, unless it is very short. */
	SHORT_TRACE = 1000,
	/* Weights are whole numbers, and a sample may be worth little more than a trace is long. */
	WEIGHT_PRECISION = 256,
	NANOSECONDS = 1000000000,
};

#define PAGEMAP_PRESENT (UINT64_C(1) << 63)

void branch_sampling_request(struct branch_sampling *sampling, const struct task *task,
			     const struct event *event)
{
	const struct breakpoints *breakpoints =
		task && task->process ? task->process->breakpoints : NULL;
	const struct image *image = breakpoints && !breakpoints->withdrawn
					    ? breakpoints_image_at(breakpoints, event->sample.ip)
					    : NULL;

	if (!image || !image->covered)
		return;

	struct block_coverage *coverage = &image->module->coverage->blocks;
	const uint32_t block = blocks_at(&coverage->finder, event->sample.ip - image->bias);

	coverage->untraced = count_add(coverage->untraced, event->sample.period);
	if (block == NONE || event->time < sampling->next_time ||
	    !block_breakpoints_plant_again(image, breakpoints->memory, block))
		return;
	/* With some slack, or every second sample of one thread would come just too early. */
	sampling->next_time = event->time + NANOSECONDS / TRACES_PER_SECOND * 9 / 10;
	coverage->states[block].awaited =
		count_add(coverage->states[block].awaited, coverage->untraced);
	coverage->untraced = 0;
}

static struct block_state *state_of(const struct hit *hit)
{
	const struct block_coverage *coverage = &hit->image->module->coverage->blocks;

	return &coverage->states[blocks_at(&coverage->finder, hit->address - hit->image->bias)];
}

bool branch_sampling_awaits(const struct hit *hit)
{
	return hit->is_block && state_of(hit)->awaited;
}

struct page_source {
	const struct breakpoints *breakpoints;
	int pagemap;
};

/* The file has the code without our breakpoints. */
static bool read_covered_code(const struct breakpoints *breakpoints, uint64_t address,
			      unsigned char *page)
{
	const struct image *image = breakpoints_image_at(breakpoints, address);
	size_t length;
	const unsigned char *bytes =
		image && image->covered
			? binary_bytes(&image->module->binary, address - image->bias, &length)
			: NULL;

	if (bytes) {
		memset(page, 0, SNAPSHOT_PAGE_BYTES);
		memcpy(page, bytes, MIN(length, SNAPSHOT_PAGE_BYTES));
	}
	return bytes;
}

/*
 * Only pages that are in memory are read. Any other may be a device's, or wait for the program to
 * serve it by userfaultfd. If the thread is about to write one, it is nearly always a new one.
 */
static bool read_page(void *context, uint64_t address, unsigned char *page, bool writing)
{
	const struct page_source *source = context;
	uint64_t entry;

	if (read_covered_code(source->breakpoints, address, page))
		return true;
	if (pread(source->pagemap, &entry, sizeof entry,
		  (off_t)(address / SNAPSHOT_PAGE_BYTES * sizeof entry)) != sizeof entry)
		return false;
	if (entry & PAGEMAP_PRESENT)
		return pread(source->breakpoints->memory, page, SNAPSHOT_PAGE_BYTES,
			     (off_t)address) == SNAPSHOT_PAGE_BYTES;
	memset(page, 0, SNAPSHOT_PAGE_BYTES);
	return writing;
}

static void count_records(const struct emulator *emulator, const struct image *image, uint64_t cost)
{
	const struct branch_record *end = emulator->records + emulator->record_count;
	struct address_counts *counts = &image->module->counts;
	uint64_t instructions = 0;

	for (const struct branch_record *record = emulator->records; record < end; record++)
		if (image_holds(image, record->first))
			instructions += record->instructions;

	const uint64_t weight = count_scale(cost, WEIGHT_PRECISION, MAX(instructions, SHORT_TRACE));

	for (const struct branch_record *record = emulator->records; record < end; record++) {
		const uint64_t last = record->last - image->bias,
			       target = record->target - image->bias;

		if (!image_holds(image, record->first))
			continue;
		map_add(&counts->ranges, record->first - image->bias, last, weight);
		if (record->indirect)
			map_add(&counts->traced_calls, last,
				binary_function_starting_at(&image->module->binary, target) ? target
											    : 0,
				weight);
	}
}

void branch_sampling_trace(struct branch_sampling *sampling, const struct task *task,
			   const struct hit *hit)
{
	struct block_state *state = state_of(hit);
	const uint64_t cost = state->awaited;

	state->awaited = 0;
	if (!sampling->emulator)
		sampling->emulator = xcalloc(1, sizeof *sampling->emulator);

	struct emulator *emulator = sampling->emulator;
	struct page_source source = {task->process->breakpoints,
				     procfs_open(task->id, "pagemap", O_RDONLY)};

	if (source.pagemap < 0)
		return;
	emulator->record_count = 0;
	if (registers_read_for_emulator(&emulator->thread, task->id)) {
		emulator->thread.pc = hit->address;
		snapshot_start(&emulator->memory, read_page, &source);
		emulator_run(emulator, TRACE_INSTRUCTIONS);
	}
	close(source.pagemap);
	if (emulator->record_count)
		count_records(emulator, hit->image, cost);
}

void branch_sampling_release(struct branch_sampling *sampling)
{
	if (sampling->emulator)
		emulator_release(sampling->emulator);
	free(sampling->emulator);
}
