#include "binary/blocks/traversal.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/binary-search.h"
#include "binary/blocks/blocks.h"
#include "binary/blocks/decode.h"
#include "profile/symbol.h"

enum {
	LOCK_PREFIX = 0xf0
};

enum boundary {
	BOUNDARY_YES,
	BOUNDARY_NO,
	BOUNDARY_UNKNOWN, /* what may be data lies in the way */
};

const struct function_part *traversal_part_at(const struct traversal *traversal, uint64_t address)
{
	for (size_t i = 0; i < traversal->part_count; i++)
		if (address - traversal->parts[i].code.address < traversal->parts[i].code.length)
			return &traversal->parts[i];
	return NULL;
}

static uint16_t *mark_at(const struct traversal *traversal, uint64_t address)
{
	const struct function_part *part = traversal_part_at(traversal, address);

	return part ? &part->marks[address - part->code.address] : NULL;
}

static struct code code_of(const struct binary *binary, const struct symbol *function)
{
	struct code code = {.address = function->address};

	code.bytes = binary_bytes(binary, code.address, &code.length);
	code_trim(&code, binary, function);
	return code;
}

/* Does nothing if the address is outside the parts. */
static void add_leader(struct traversal *traversal, uint64_t address, uint16_t marks)
{
	uint16_t *mark = mark_at(traversal, address);

	if (!mark)
		return;
	if (!(*mark & MARK_LEADER)) {
		GROW(traversal->pending, traversal->pending_capacity, traversal->pending_count + 1);
		traversal->pending[traversal->pending_count++] = address;
	}
	*mark |= MARK_LEADER | marks;
}

static void add_edge(struct traversal *traversal, uint64_t from, uint64_t to)
{
	GROW(traversal->edges, traversal->edge_capacity, traversal->edge_count + 1);
	traversal->edges[traversal->edge_count++] = (struct flow_edge){from, to};
}

static bool may_add_part(const struct traversal *traversal, const struct symbol *function)
{
	return function->type != STT_NOTYPE && !traversal_part_at(traversal, function->address) &&
	       blocks_graph_of(traversal->finder, function) == NONE;
}

static void add_part(struct traversal *traversal, const struct symbol *function)
{
	const struct code code = code_of(traversal->finder->binary, function);

	if (!code.length)
		return;
	GROW(traversal->parts, traversal->part_capacity, traversal->part_count + 1);
	traversal->parts[traversal->part_count++] =
		(struct function_part){function, code, xcalloc(code.length, sizeof(uint16_t))};
	add_leader(traversal, code.address, MARK_ROOT | MARK_TARGET);
}

static bool jumps_back(struct traversal *traversal, const struct symbol *function)
{
	struct branches *branches = &traversal->branches;

	branches->count = 0;
	machine_x86_64.find_branches(code_of(traversal->finder->binary, function), branches);
	for (size_t i = 0; i < branches->count; i++) {
		const uint64_t target = branches->list[i].target;
		const struct function_part *part = traversal_part_at(traversal, target);

		if (part && target != part->code.address && !branches->list[i].through_slot)
			return true;
	}
	return false;
}

/* A nameless cold part that never jumps back can be treated as a function of its own. */
static void add_if_cold(struct traversal *traversal, const struct symbol *function)
{
	if (may_add_part(traversal, function) &&
	    (symbol_is_cold_part(function->name) || jumps_back(traversal, function)))
		add_part(traversal, function);
}

/* Prepares for a branch to an address outside the parts. */
static void reach_outside(struct traversal *traversal, uint64_t address)
{
	struct block_finder *finder = traversal->finder;
	const struct symbol *function = binary_function_at(finder->binary, address);
	const uint32_t graph = blocks_graph_of(finder, function);

	if (!function) {
		traversal->failed |= !binary_has_code_at(finder->binary, address);
	} else if (function->address == address) {
		add_if_cold(traversal, function);
	} else if (graph != NONE) {
		finder->graphs[graph].complete = false;
		traversal->incomplete = true;
	} else if (function->sized && may_add_part(traversal, function)) {
		add_part(traversal, function);
	}
}

/*
 * glibc skips a lock prefix when it has one thread. The skipped form cannot have a breakpoint of
 * its own, which would lie inside the locked one, so the jump is taken to lead past both.
 */
static uint64_t past_lock_prefix(const struct traversal *traversal, struct code code, size_t next,
				 uint64_t target)
{
	struct decoded locked;

	return target == code.address + next + 1 && next < code.length &&
			       code.bytes[next] == LOCK_PREFIX &&
			       decode_instruction(traversal->finder->binary, code, next, &locked)
		       ? code.address + next + locked.length
		       : target;
}

/* A function without a size is known to reach only as far as its last branch target. */
static bool surely_holds(const struct function_part *part, size_t offset)
{
	for (; offset < part->code.length; offset++)
		if (part->function->sized || part->marks[offset] & MARK_LEADER)
			return true;
	return false;
}

/*
 * What follows a call that never returns may be data. That is suspected if the function may
 * have ended, if it takes the address, or if it calls into itself, which is a way to take it.
 */
static void follow_call(struct traversal *traversal, const struct function_part *part, size_t next,
			uint64_t target)
{
	const struct code code = part->code;

	if (target > code.address && target < code.address + code.length) {
		add_leader(traversal, target, MARK_ROOT | MARK_TARGET);
		return;
	}
	traversal->failed |= target && !binary_has_code_at(traversal->finder->binary, target);
	if (surely_holds(part, next) && !(part->marks[next] & (MARK_TAKEN | MARK_ACCESSED)))
		add_leader(traversal, code.address + next, 0);
}

static void follow_transfer(struct traversal *traversal, const struct function_part *part,
			    size_t offset, const struct decoded *decoded)
{
	const size_t next = offset + decoded->length;
	const uint64_t from = part->code.address + offset, after = from + decoded->length;
	uint64_t target = decoded->target;

	part->marks[next - 1] |= MARK_LAST;
	if (decoded->transfer == TRANSFER_CONDITIONAL) {
		target = past_lock_prefix(traversal, part->code, next, target);
		traversal->incomplete |= target != decoded->target;
		add_edge(traversal, from, after);
		add_leader(traversal, after, MARK_TARGET);
	}
	if (decoded->transfer == TRANSFER_CONDITIONAL || decoded->transfer == TRANSFER_JUMP) {
		add_edge(traversal, from, target);
		if (!traversal_part_at(traversal, target))
			reach_outside(traversal, target);
		add_leader(traversal, target, MARK_TARGET);
		return;
	}
	part->marks[next - 1] |= MARK_LEAVES;
	traversal->has_indirect_jump |= decoded->transfer == TRANSFER_INDIRECT_JUMP;
	if (decoded->transfer == TRANSFER_CALL) {
		add_edge(traversal, from, after);
		follow_call(traversal, part, next, target);
	}
}

static void note_reference(struct traversal *traversal, const struct decoded *decoded)
{
	uint16_t *mark = mark_at(traversal, decoded->reference);

	if (mark)
		*mark |= decoded->accesses ? MARK_ACCESSED : MARK_TAKEN;
	else
		map_at(&traversal->references, decoded->reference, 0);
}

static bool claim_bytes(uint16_t *marks, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		if (marks[i] & MARK_CODE)
			return false;
		marks[i] |= MARK_CODE;
	}
	marks[0] |= MARK_START;
	return true;
}

static void follow_block(struct traversal *traversal, uint64_t address)
{
	const struct function_part part = *traversal_part_at(traversal, address);
	struct decoded decoded;

	for (size_t at = (size_t)(address - part.code.address);
	     at < part.code.length && !(part.marks[at] & MARK_START); at += decoded.length) {
		if (!decode_instruction(traversal->finder->binary, part.code, at, &decoded) ||
		    !claim_bytes(&part.marks[at], decoded.length)) {
			traversal->failed = true;
			return;
		}
		if (decoded.reference)
			note_reference(traversal, &decoded);
		if (decoded.transfer != TRANSFER_NONE) {
			follow_transfer(traversal, &part, at, &decoded);
			return;
		}
	}
}

static void follow_pending(struct traversal *traversal)
{
	while (traversal->pending_count && !traversal->failed)
		follow_block(traversal, traversal->pending[--traversal->pending_count]);
}

/* Decodes in sequence up to the offset, from the nearest place where an instruction starts. */
static enum boundary sweep_to(const struct binary *binary, const struct function_part *part,
			      size_t offset)
{
	uint16_t *marks = part->marks;
	size_t at = offset;
	struct decoded decoded;

	if (marks[offset] & MARK_CODE)
		return marks[offset] & MARK_START ? BOUNDARY_YES : BOUNDARY_NO;
	while (at && !(marks[at] & MARK_SWEPT) && !(marks[at - 1] & MARK_CODE))
		at--;
	while (at < offset) {
		marks[at] |= MARK_SWEPT;
		if (!decode_instruction(binary, part->code, at, &decoded))
			return BOUNDARY_UNKNOWN;
		for (const size_t end = at + decoded.length; at < end; at++)
			if (marks[at] & (MARK_TAKEN | MARK_ACCESSED))
				return BOUNDARY_UNKNOWN;
	}
	return at == offset && !(marks[at] & MARK_ACCESSED) ? BOUNDARY_YES : BOUNDARY_NO;
}

bool traversal_follow_root(struct traversal *traversal, uint64_t address)
{
	const struct binary *binary = traversal->finder->binary;
	const struct symbol *function = binary_function_at(binary, address);

	if (function)
		add_if_cold(traversal, function);
	follow_pending(traversal);

	const struct function_part *part = traversal_part_at(traversal, address);
	const enum boundary boundary =
		part ? sweep_to(binary, part, (size_t)(address - part->code.address))
		     : BOUNDARY_UNKNOWN;

	if (boundary == BOUNDARY_YES)
		add_leader(traversal, address, MARK_ROOT | MARK_TARGET);
	follow_pending(traversal);
	return boundary != BOUNDARY_NO;
}

static void follow_landing_pads(struct traversal *traversal, uint64_t function)
{
	const struct block_finder *finder = traversal->finder;
	const size_t after = SEARCH_UP_TO(finder->fdes, finder->fde_count, address, function);
	size_t count = 0;
	uint64_t *pads =
		after && finder->fdes[after - 1].address == function
			? eh_frame_landing_pads(finder->binary, &finder->fdes[after - 1], &count)
			: NULL;

	for (size_t i = 0; i < count; i++)
		traversal_follow_root(traversal, pads[i]);
	free(pads);
}

/* A reference may be met only after what it names has been taken for code. */
static bool holds_data_as_code(const struct function_part *part)
{
	for (size_t i = 0; i < part->code.length; i++) {
		const uint16_t mark = part->marks[i];

		if (mark & MARK_CODE &&
		    (mark & MARK_ACCESSED || (mark & MARK_TAKEN && !(mark & MARK_TARGET))))
			return true;
	}
	return false;
}

void traversal_run(struct traversal *traversal, const struct symbol *function)
{
	add_part(traversal, function);
	follow_pending(traversal);
	/* Landing pads and tables both lead to further parts, which have more of each. */
	for (size_t done = 0; done < traversal->part_count && !traversal->failed;) {
		while (done < traversal->part_count)
			follow_landing_pads(traversal, traversal->parts[done++].code.address);
		if (traversal->has_indirect_jump)
			jump_tables_follow(traversal);
	}
	for (size_t i = 0; i < traversal->part_count; i++)
		traversal->failed |= holds_data_as_code(&traversal->parts[i]);
}

bool traversal_is_complete(const struct traversal *traversal)
{
	struct decoded decoded;

	for (size_t i = 0; i < traversal->part_count; i++) {
		const struct function_part *part = &traversal->parts[i];

		for (size_t at = 0; at < part->code.length;) {
			if (part->marks[at] & MARK_CODE)
				at++;
			else if (decode_instruction(traversal->finder->binary, part->code, at,
						    &decoded) &&
				 decoded.is_padding)
				at += decoded.length;
			else
				return false;
		}
	}
	return !traversal->incomplete;
}

void traversal_release(struct traversal *traversal)
{
	for (size_t i = 0; i < traversal->part_count; i++)
		free(traversal->parts[i].marks);
	free(traversal->parts);
	free(traversal->edges);
	free(traversal->pending);
	free(traversal->branches.list);
	map_release(&traversal->references);
}
