#include "report/placement.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/subsequence.h"
#include "base/text.h"
#include "profile/symbol.h"

/* Every release puts what nearly every run needs before what some do; between, they differ. */
enum {
	NEARLY_EVERY_RUN = SHARE_ONE / 10 * 9,
	SOME_RUNS = SHARE_ONE / 4 * 3,
};

/* What is known of one of the binary's functions. */
struct function_state {
	uint32_t place;	   /* the first in the order that names it, or NONE */
	uint32_t namesake; /* the function before it that has the same place, or NONE */
	uint32_t unlisted; /* unlisted functions up to here, without clones and run-time code */
	bool folded;	   /* it has names that may belong to another's section */
};

struct scan {
	struct placement *placement;
	const struct binary *binary;
	struct function_state *states;
	uint32_t *candidates; /* the listed functions that an order can move */
	size_t candidate_count;
	size_t start, end; /* the functions that can be in order */
};

static void set_status(struct placement *placement, size_t place, enum placement_status status)
{
	placement->counts[placement->statuses[place]]--;
	placement->counts[status]++;
	placement->statuses[place] = status;
}

/* One of the function's names is that of the node, whose place in the order may be NONE. */
static void add_name(struct scan *scan, size_t function, node_id node, uint32_t place,
		     bool has_runs)
{
	struct placement *placement = scan->placement;
	const struct node *nodes = placement->order.graph.nodes;
	node_id *most_needed = &placement->nodes[function];
	/* Guesses come partly in the build's own order, so they prove nothing. */
	const bool guessed = has_runs && !nodes[node].facts.ran;

	if (*most_needed == NONE || nodes[node].facts.ran > nodes[*most_needed].facts.ran)
		*most_needed = node;
	if (place != NONE)
		set_status(placement, place, guessed ? PLACEMENT_GUESSED : PLACEMENT_EXEMPT);
	if (!guessed && !placement->runtime[function] && place < scan->states[function].place)
		scan->states[function].place = place;
}

static void read_symbols(struct scan *scan)
{
	const struct binary *binary = scan->binary;
	const struct order *order = &scan->placement->order;
	const bool has_runs = graph_has_runs(&order->graph);
	struct by_name places = {0}; /* by node */

	for (size_t place = 0; place < order->count; place++)
		by_name_set(&places, order->functions[place], place);
	for (size_t i = 0; i < binary->function_count; i++)
		scan->states[i].place = scan->placement->nodes[i] = NONE;
	for (size_t i = 0; i < binary->symbol_count; i++) {
		const struct symbol *symbol = &binary->symbols[i];
		const struct symbol *function =
			binary_function_starting_at(binary, symbol->address);

		if (!function)
			continue;

		const size_t at = (size_t)(function - binary->functions);
		const node_id node = graph_find(&order->graph, symbol->name);

		scan->states[at].folded |= symbol->name != function->name &&
					   !symbol_is_variant(symbol->name, function->name);
		if (node != NONE)
			add_name(scan, at, node, by_name_get(&places, node), has_runs);
	}
	for (uint32_t place = 0; place < order->count; place++)
		if (scan->placement->statuses[place] == PLACEMENT_ABSENT &&
		    order->graph.nodes[order->functions[place]].facts.inlined)
			set_status(scan->placement, place, PLACEMENT_INLINED);
	by_name_release(&places);
}

/* By place, and then by falling address, so that statics of one name compete for their place. */
static void list_candidates(struct scan *scan)
{
	struct by_name last = {0}; /* by place: the last function that has it */

	for (uint32_t i = 0; i < scan->binary->function_count; i++) {
		if (scan->states[i].place == NONE)
			continue;
		scan->states[i].namesake = by_name_get(&last, scan->states[i].place);
		by_name_set(&last, scan->states[i].place, i);
		set_status(scan->placement, scan->states[i].place, PLACEMENT_MISPLACED);
	}
	for (uint32_t place = 0; place < scan->placement->order.count; place++)
		for (uint32_t i = by_name_get(&last, place); i != NONE;
		     i = scan->states[i].namesake)
			scan->candidates[scan->candidate_count++] = i;
	by_name_release(&last);
}

/* A listed name brings its clones along, whether or not they are listed. */
static void count_unlisted(struct scan *scan)
{
	const struct order *order = &scan->placement->order;
	struct names stems = {0};
	uint32_t unlisted = 0, last = NONE;

	for (size_t place = 0; place < order->count; place++)
		names_intern(&stems, order_name(order, place),
			     symbol_stem_length(order_name(order, place)));
	for (size_t i = 0; i < scan->binary->function_count; i++) {
		const char *name = scan->binary->functions[i].name;
		struct function_state *state = &scan->states[i];

		if (state->place != NONE) {
			scan->placement->together += last == unlisted;
			last = unlisted;
		} else if (!scan->placement->runtime[i]) {
			unlisted += names_find(&stems, name, symbol_stem_length(name)) == NONE;
		}
		state->unlisted = unlisted;
	}
	names_release(&stems);
}

/* Whether the binary has about the reverse of our order, which no release would give. */
static bool runs_backwards(const struct scan *scan)
{
	size_t falls = 0;

	for (size_t i = 1; i < scan->candidate_count; i++)
		falls += scan->candidates[i] < scan->candidates[i - 1];
	return falls * 10 >= (scan->candidate_count - 1) * 9;
}

/* Of all the orders that put widely needed functions first, takes the closest to the binary's. */
static void sort_by_need(struct scan *scan)
{
	const struct order *order = &scan->placement->order;
	uint32_t *seldom = xcalloc(scan->candidate_count, sizeof *seldom);
	size_t wide_count = 0, seldom_count = 0;
	bool seldom_needed = false;

	for (uint32_t i = 0; i < scan->binary->function_count; i++) {
		const uint32_t place = scan->states[i].place;

		if (place == NONE)
			continue;

		const uint32_t ran = order->graph.nodes[order->functions[place]].facts.ran;

		if (ran >= NEARLY_EVERY_RUN || ran <= SOME_RUNS)
			seldom_needed = ran <= SOME_RUNS;
		if (seldom_needed)
			seldom[seldom_count++] = i;
		else
			scan->candidates[wide_count++] = i;
	}
	memcpy(scan->candidates + wide_count, seldom, seldom_count * sizeof *seldom);
	free(seldom);
}

/* Ordered code is contiguous: take the range where listed functions most outnumber others. */
static void narrow_to_range(struct scan *scan)
{
	const struct function_state *states = scan->states;
	size_t start = 0, lead = 0, best = 0;

	for (size_t i = 0; i < scan->binary->function_count; i++) {
		if (states[i].place != NONE) {
			start = lead++ ? start : i;
			if (lead > best) {
				best = lead;
				scan->start = start;
				scan->end = i + 1;
			}
		} else if (lead && states[i].unlisted != states[i - 1].unlisted) {
			lead--;
		}
	}
}

/* Returns the last function that is in order. */
static uint32_t mark_in_order(struct scan *scan)
{
	size_t length;
	uint32_t *rising = subsequence_longest(scan->candidates, sizeof *scan->candidates,
					       scan->candidate_count, &length);
	uint32_t last = NONE, unlisted = 0;

	for (size_t i = 0; i < length; i++) {
		const uint32_t function = scan->candidates[rising[i]];
		const struct function_state *state = &scan->states[function];

		if (function >= scan->start && function < scan->end &&
		    (!i || state->unlisted == unlisted)) {
			set_status(scan->placement, state->place, PLACEMENT_IN_ORDER);
			last = function;
		}
		unlisted = state->unlisted;
	}
	free(rising);
	return last;
}

static bool opens_start_file(const struct symbol *function)
{
	return equal(function->name, "_start") || equal(function->name, "deregister_tm_clones");
}

/* Plain .text opens with the start files. */
static size_t first_of_start_files(const struct binary *binary)
{
	for (size_t i = 0; i < binary->function_count; i++)
		if (opens_start_file(&binary->functions[i]))
			return i;
	return 0;
}

bool linked_by(const struct binary *binary, const char *linker)
{
	GElf_Shdr header;
	const Elf_Data *comment = elf_getdata(binary_section(binary, ".comment", &header), NULL);

	return comment && comment->d_buf &&
	       memmem(comment->d_buf, comment->d_size, linker, strlen(linker));
}

/*
 * lld moves the start files too if they are listed, and where branches are short it orders in the
 * middle of .text. Any listed function ahead of a start file shows an order. Failing that, the
 * listed must be a minority, which would hardly lie together by chance.
 */
static bool lld_may_have_ordered(const struct scan *scan, uint64_t text_address)
{
	const struct binary *binary = scan->binary;
	bool may_be_amid = binary->header.e_machine != EM_X86_64, passed_listed = false;
	size_t movable = 0;

	for (size_t i = 0; i < binary->function_count; i++) {
		if (opens_start_file(&binary->functions[i])) {
			if (passed_listed)
				return true;
			may_be_amid |= scan->placement->nodes[i] != NONE;
		}
		passed_listed |= scan->states[i].place != NONE &&
				 binary->functions[i].address >= text_address;
		movable += !scan->placement->runtime[i];
	}
	return may_be_amid && scan->candidate_count * 2 <= movable;
}

/*
 * Sets gathered. Without an order, the functions of one object lie together too, but after the
 * start files or outside .text.
 */
static void note_gathering(struct scan *scan)
{
	const struct binary *binary = scan->binary;
	size_t gathered = 0;
	GElf_Shdr text;

	if (!binary_section(binary, ".text", &text))
		return;

	const size_t end = linked_by(binary, "LLD ") && lld_may_have_ordered(scan, text.sh_addr)
				   ? binary->function_count
				   : first_of_start_files(binary);

	for (size_t i = 0; i < end; i++)
		gathered += scan->states[i].place != NONE &&
			    binary->functions[i].address >= text.sh_addr;
	scan->placement->gathered = gathered * 2 > scan->candidate_count;
}

/*
 * GNU ld and gold keep .text.unlikely and its like between the ordered code and the start files,
 * and find a section only by the name of the function that it was made for. Code in some other
 * order looks the same, so such functions are exempt only if they are few.
 */
static void exempt_immovables(struct scan *scan, uint32_t last_in_order)
{
	struct placement *placement = scan->placement;
	const size_t start_files = first_of_start_files(scan->binary);
	uint32_t *places = xcalloc(scan->candidate_count, sizeof *places);
	size_t count = 0;

	for (size_t i = 0; i < scan->candidate_count; i++) {
		const uint32_t function = scan->candidates[i];
		const struct function_state *state = &scan->states[function];

		if (placement->statuses[state->place] == PLACEMENT_MISPLACED &&
		    (state->folded || (function > last_in_order && function < start_files)))
			places[count++] = state->place;
		placement->folded +=
			state->folded && placement->statuses[state->place] == PLACEMENT_MISPLACED;
	}
	if (count * 3 <= placement->counts[PLACEMENT_IN_ORDER]) {
		while (count)
			set_status(placement, places[--count], PLACEMENT_EXEMPT);
		placement->folded = 0;
	}
	free(places);
}

void placement_init(struct placement *placement, const struct profile *profile,
		    const struct binary *binary, const bool *runtime, enum reference reference)
{
	struct scan scan = {
		.placement = placement,
		.binary = binary,
		.states = xcalloc(binary->function_count, sizeof *scan.states),
		.candidates = xcalloc(binary->function_count, sizeof *scan.candidates),
		.end = binary->function_count,
	};

	*placement = (struct placement){.binary = binary, .runtime = runtime};
	order_init(&placement->order, profile, reference & REFERENCE_MATCHED ? binary : NULL);
	placement->statuses = xcalloc(placement->order.count, sizeof *placement->statuses);
	placement->nodes = xcalloc(binary->function_count, sizeof *placement->nodes);
	placement->counts[PLACEMENT_ABSENT] = placement->order.count;
	read_symbols(&scan);
	list_candidates(&scan);
	count_unlisted(&scan);
	note_gathering(&scan);
	if (reference & REFERENCE_ANY_RELEASE && placement->gathered && !runs_backwards(&scan)) {
		sort_by_need(&scan);
		narrow_to_range(&scan);
	}
	exempt_immovables(&scan, mark_in_order(&scan));
	free(scan.states);
	free(scan.candidates);
}

void placement_release(struct placement *placement)
{
	order_release(&placement->order);
	free(placement->statuses);
	free(placement->nodes);
}
