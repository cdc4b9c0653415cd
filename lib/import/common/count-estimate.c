#include "import/common/count-estimate.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/number.h"
#include "binary/blocks/blocks.h"
#include "binary/blocks/decode.h"
#include "profile/symbol.h"

enum {
	/* Instructions differ in speed, but hardly by more than this over a whole function. */
	SPEED_RANGE = 8,
	PRIOR_PARTS = 2, /* of a sample; see sampled_count */
};

/* What is known of the block at the same position in the counts. */
struct block_evidence {
	uint64_t cost, traced;
	uint64_t last;	 /* the address of its last instruction, or of its last byte */
	uint64_t callee; /* the function that this instruction names; or 0 */
	uint64_t calls;	 /* the weight of the calls that were seen there */
	uint32_t instructions;
	bool conditional, calls_traced;
};

struct estimator {
	struct execution_counts *counts;
	const struct address_counts *samples;
	const struct binary *binary;
	struct block_evidence *blocks;
	uint64_t sample_cost; /* the least at any address */
};

/* In the order of the binary, since which function claims a cold part depends on that. */
static void find_blocks(const struct estimator *estimator)
{
	const struct binary *binary = estimator->binary;
	const struct map *maps[] = {&estimator->samples->costs, &estimator->samples->ranges};
	struct block_finder finder = {.binary = binary};
	bool *active = xcalloc(binary->function_count, sizeof *active);

	for (size_t m = 0; m < COUNT_OF(maps); m++) {
		for (size_t i = 0; i < maps[m]->count; i++) {
			const struct symbol *function =
				binary_function_at(binary, maps[m]->entries[i].a);

			if (function)
				active[function - binary->functions] = true;
		}
	}
	for (int cold = 0; cold <= 1; cold++)
		for (size_t i = 0; i < binary->function_count; i++)
			if (active[i] && symbol_is_cold_part(binary->functions[i].name) == cold)
				blocks_find(&finder, &binary->functions[i]);
	for (size_t i = 0; i < finder.block_count; i++)
		execution_counts_add_block(estimator->counts,
					   (struct covered_block){finder.blocks[i].address,
								  finder.blocks[i].size, 0, NONE,
								  0});
	free(active);
	blocks_release(&finder);
}

static struct block_evidence *block_at(const struct estimator *estimator, uint64_t address)
{
	const struct execution_counts *counts = estimator->counts;
	const struct covered_block *block =
		covered_block_at(counts->blocks, counts->block_count, address);

	return block ? &estimator->blocks[block - counts->blocks] : NULL;
}

static void decode_block(const struct binary *binary, const struct covered_block *block,
			 struct block_evidence *known)
{
	struct code code = {.address = block->address};
	struct decoded decoded = {0};
	size_t at = 0;

	if (binary->header.e_machine == EM_X86_64)
		code.bytes = binary_bytes(binary, block->address, &code.length);
	for (; code.bytes && at < MIN(block->size, code.length) &&
	       decode_instruction(binary, code, at, &decoded);
	     at += decoded.length) {
		known->instructions++;
		known->last = block->address + at;
		known->callee = decoded.target;
		known->conditional = decoded.transfer == TRANSFER_CONDITIONAL;
	}
	if (at < block->size) {
		known->instructions = MAX(block->size / INSTRUCTION_BYTES, 1);
		known->last = block->address + block->size - 1;
		known->callee = 0;
	}

	const struct symbol *callee = binary_function_starting_at(binary, known->callee);

	/* A jump to a function's own start is a loop. */
	if (!callee || !known->callee || symbol_is_cold_part(callee->name) ||
	    (decoded.transfer != TRANSFER_CALL &&
	     callee == binary_function_at(binary, known->last)))
		known->callee = 0;
}

/* A range that leaves its function is the fault of a lost or reordered record. */
static void add_range(const struct estimator *estimator, const struct map_entry *range)
{
	const struct execution_counts *counts = estimator->counts;
	const struct block_evidence *last = block_at(estimator, range->b);

	if (!last || binary_function_at(estimator->binary, range->a) !=
			     binary_function_at(estimator->binary, range->b))
		return;
	for (size_t i = (size_t)(last - estimator->blocks) + 1;
	     i-- && counts->blocks[i].address >= range->a;)
		estimator->blocks[i].traced = count_add(estimator->blocks[i].traced, range->value);
}

struct weights {
	uint64_t sampled;      /* the samples' cost */
	uint64_t traced;       /* the instructions that ran in the traces */
	uint64_t instructions; /* in the blocks that ran */
};

static struct weights weigh(const struct estimator *estimator, size_t first, size_t end)
{
	struct weights sum = {0};

	for (size_t i = first; i < end; i++) {
		const struct block_evidence *known = &estimator->blocks[i];

		sum.sampled = count_add(sum.sampled, known->cost);
		sum.traced =
			count_add(sum.traced, count_scale(known->traced, known->instructions, 1));
		if (estimator->counts->blocks[i].ran)
			sum.instructions += known->instructions;
	}
	return sum;
}

/* Coverage outranks a trace, since other threads may have changed the path that was emulated. */
static void note_blocks_that_ran(const struct estimator *estimator)
{
	const struct execution_counts *counts = estimator->counts;

	for (size_t i = 0; i < counts->block_count; i++) {
		const struct block_evidence *known = &estimator->blocks[i];
		struct covered_block *block = &counts->blocks[i];

		if (block->ran || !(known->cost || (known->traced && block->first == NONE)))
			continue;
		block->ran = SHARE_ONE;
		block->first = NONE;

		const struct symbol *function =
			binary_function_at(estimator->binary, block->address);
		const struct block_evidence *entry =
			function && !symbol_is_cold_part(function->name)
				? block_at(estimator, function->address)
				: NULL;

		if (entry && counts->blocks[entry - estimator->blocks].first == NONE)
			counts->blocks[entry - estimator->blocks].ran = SHARE_ONE;
	}
}

/*
 * A block's cost for each instruction. Few samples say little of where in a function the time
 * goes, so each block is also given part of a sample, over as much code as the function has for
 * that part. This is the mean of a Poisson rate under a gamma prior.
 */
static uint64_t sampled_count(const struct estimator *estimator, const struct block_evidence *known,
			      struct weights own)
{
	const uint64_t prior = estimator->sample_cost / PRIOR_PARTS;

	return count_divide(uint128_product(count_add(known->cost, prior), own.sampled),
			    uint128_add(uint128_product(known->instructions, own.sampled),
					uint128_product(prior, own.instructions)));
}

/*
 * The traces are the better evidence, since samples favour slow instructions. Where they have too
 * little of a function for the time that was spent there, the samples make up the difference.
 * reached is the sum of the functions that any trace is in, and trust is in millionths.
 */
static void count_function(const struct estimator *estimator, size_t first, size_t end,
			   struct weights reached, uint64_t trust)
{
	const struct weights own = weigh(estimator, first, end);
	const uint64_t traced =
		own.traced ? count_scale(own.traced, reached.sampled, reached.traced) : 0;
	const uint64_t least = count_scale(own.sampled, trust, SHARE_ONE);

	for (size_t i = first; i < end; i++) {
		const struct block_evidence *known = &estimator->blocks[i];
		struct covered_block *block = &estimator->counts->blocks[i];
		uint64_t count =
			traced ? count_scale(known->traced, reached.sampled, reached.traced) : 0;

		if (traced < least)
			count = count_add(count, count_scale(sampled_count(estimator, known, own),
							     least - traced, own.sampled));
		/* What all traces of a function miss is rare, even if it is not known to have run.
		 */
		block->count = block->ran ? MAX(count, 1) : block->first == NONE && traced;
	}
}

/* The position after the last block of the function that has this one. */
static size_t end_of_function(const struct estimator *estimator, size_t first)
{
	const struct covered_block *blocks = estimator->counts->blocks;
	const struct symbol *function =
		binary_function_at(estimator->binary, blocks[first].address);
	size_t end = first + 1;

	while (end < estimator->counts->block_count &&
	       binary_function_at(estimator->binary, blocks[end].address) == function)
		end++;
	return end;
}

static void count_blocks(const struct estimator *estimator)
{
	const size_t count = estimator->counts->block_count;
	const struct weights all = weigh(estimator, 0, count);
	struct weights reached = {.traced = all.traced};

	for (size_t first = 0, end; first < count; first = end) {
		const struct weights own =
			weigh(estimator, first, end = end_of_function(estimator, first));

		if (own.traced)
			reached.sampled = count_add(reached.sampled, own.sampled);
	}

	/* The more time the traces miss altogether, the more the samples are believed. */
	const uint64_t trust =
		all.sampled
			? MAX(count_scale(all.sampled - reached.sampled, SHARE_ONE, all.sampled),
			      SHARE_ONE / SPEED_RANGE)
			: 0;

	reached.sampled = reached.sampled ? reached.sampled : reached.traced;
	for (size_t first = 0, end; first < count; first = end)
		count_function(estimator, first, end = end_of_function(estimator, first), reached,
			       trust);
}

/* The block whose last instruction is at the site, if the block ran; or NULL. */
static struct block_evidence *block_ending_at(const struct estimator *estimator, uint64_t site)
{
	struct block_evidence *known = block_at(estimator, site);

	return known && site >= known->last &&
			       estimator->counts->blocks[known - estimator->blocks].ran
		       ? known
		       : NULL;
}

/* Divides the count of each indirect call among its targets. Other edges were merely seen. */
static void add_indirect_calls(const struct estimator *estimator, const struct map *calls,
			       bool traced)
{
	struct execution_counts *counts = estimator->counts;

	for (size_t i = 0; i < calls->count; i++) {
		struct block_evidence *known = block_ending_at(estimator, calls->entries[i].a);

		if (known && (traced || !known->calls_traced)) {
			known->calls = count_add(known->calls, calls->entries[i].value);
			known->calls_traced = traced;
		}
	}
	for (size_t i = 0; i < calls->count; i++) {
		const struct map_entry *call = &calls->entries[i];
		const struct block_evidence *known = block_ending_at(estimator, call->a);
		uint64_t count = 0;

		if (known ? known->callee == call->b : traced)
			continue;
		if (known && known->calls && !known->callee && known->calls_traced == traced)
			count = count_scale(counts->blocks[known - estimator->blocks].count,
					    call->value, known->calls);

		uint64_t *edge = map_at(&counts->calls, known ? known->last : call->a, call->b);

		*edge = MAX(count_add(*edge, count), call->value != 0);
	}
}

/* A conditional jump to a function is taken no more often than that function is entered. */
static void add_direct_calls(const struct estimator *estimator)
{
	struct execution_counts *counts = estimator->counts;

	for (size_t i = 0; i < counts->block_count; i++) {
		const struct block_evidence *known = &estimator->blocks[i];
		const struct covered_block *entry =
			covered_block_at(counts->blocks, counts->block_count, known->callee);

		if (known->callee && counts->blocks[i].ran)
			*map_at(&counts->calls, known->last, known->callee) =
				!known->conditional ? counts->blocks[i].count
				: entry		    ? MIN(counts->blocks[i].count, entry->count)
						    : 0;
	}
}

/* Only coverage proves a zero. */
static void drop_unknown_blocks(struct execution_counts *counts)
{
	size_t kept = 0;

	for (size_t i = 0; i < counts->block_count; i++)
		if (counts->blocks[i].count || counts->blocks[i].first != NONE)
			counts->blocks[kept++] = counts->blocks[i];
	counts->block_count = kept;
}

void counts_estimate(struct execution_counts *counts, const struct address_counts *samples,
		     const struct covered_block *covered, size_t covered_count,
		     const struct binary *binary)
{
	struct estimator estimator = {counts, samples, binary, NULL, UINT64_MAX};
	const struct map *costs = &samples->costs;

	if (!covered_count && binary->header.e_machine == EM_X86_64)
		find_blocks(&estimator);
	execution_counts_add_blocks(counts, covered, covered_count, costs);
	estimator.blocks = xcalloc(counts->block_count, sizeof *estimator.blocks);
	for (size_t i = 0; i < counts->block_count; i++)
		decode_block(binary, &counts->blocks[i], &estimator.blocks[i]);
	for (size_t i = 0; i < costs->count; i++) {
		struct block_evidence *known = block_at(&estimator, costs->entries[i].a);

		if (known)
			known->cost = count_add(known->cost, costs->entries[i].value);
		if (costs->entries[i].value)
			estimator.sample_cost = MIN(estimator.sample_cost, costs->entries[i].value);
	}
	for (size_t i = 0; i < samples->ranges.count; i++)
		add_range(&estimator, &samples->ranges.entries[i]);
	note_blocks_that_ran(&estimator);
	count_blocks(&estimator);
	add_direct_calls(&estimator);
	add_indirect_calls(&estimator, &samples->traced_calls, true);
	add_indirect_calls(&estimator, &samples->calls, false);
	free(estimator.blocks);
	drop_unknown_blocks(counts);
}
