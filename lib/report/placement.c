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
	uint32_t unlisted; /* unlisted functions up to here, without clones and run-time code */
	bool folded;	   /* it has names that may belong to another's section */
};

/* One of the binary's functions, and a node that has one of its names. */
struct named_function {
	node_id node;
	uint32_t function;
};

/* A listed function that an order can move. */
struct candidate {
	uint32_t function;
	bool seldom_needed;
};

struct scan {
	struct placement *placement;
	const struct binary *binary;
	struct function_state *states;
	struct named_function *named;
	size_t named_count;
	struct candidate *candidates; /* by place, then by falling address */
	size_t candidate_count;
	size_t start, end; /* the functions that can be in order */
};

static void add_named_function(struct scan *scan, const char *name, uint32_t function)
{
	const struct graph *graph = &scan->placement->order.graph;
	const node_id node = graph_find(graph, name);
	node_id *most_needed = &scan->placement->nodes[function];

	if (node == NONE)
		return;
	scan->named[scan->named_count++] = (struct named_function){node, function};
	if (*most_needed == NONE ||
	    graph->nodes[node].facts.ran > graph->nodes[*most_needed].facts.ran)
		*most_needed = node;
}

static void read_symbols(struct scan *scan)
{
	const struct binary *binary = scan->binary;

	for (size_t i = 0; i < binary->function_count; i++)
		scan->states[i].place = scan->placement->nodes[i] = NONE;
	for (size_t i = 0; i < binary->symbol_count; i++) {
		const struct symbol *symbol = &binary->symbols[i];
		const struct symbol *function = binary_function_at(binary, symbol->address);

		if (!function || function->address != symbol->address)
			continue;

		struct function_state *state = &scan->states[function - binary->functions];

		state->folded |= symbol->name != function->name &&
				 !symbol_is_variant(symbol->name, function->name);
		add_named_function(scan, symbol->name, (uint32_t)(function - binary->functions));
	}
}

static size_t node_of_named(const void *named, size_t position)
{
	return ((const struct named_function *)named)[position].node;
}

/* Gives each function its place in the order. Statics of one name all compete for one place. */
static void assign_places(struct scan *scan)
{
	const struct order *order = &scan->placement->order;
	const bool has_runs = graph_has_runs(&order->graph);
	struct groups by_node;

	groups_init(&by_node, order->graph.node_count, scan->named_count, node_of_named,
		    scan->named);
	for (uint32_t place = 0; place < order->count; place++) {
		const struct group group = groups_get(&by_node, order->functions[place]);
		enum placement_status *status = &scan->placement->statuses[place];

		/* Guesses come partly in the build's own order, so they prove nothing. */
		if (group.count && has_runs &&
		    !order->graph.nodes[order->functions[place]].facts.ran) {
			*status = PLACEMENT_GUESSED;
			continue;
		}
		*status = group.count ? PLACEMENT_EXEMPT : PLACEMENT_ABSENT;
		for (size_t i = group.count; i-- > 0;) {
			const uint32_t function = scan->named[group.members[i]].function;
			struct function_state *state = &scan->states[function];

			if (state->place != NONE || scan->placement->runtime[function])
				continue;
			state->place = place;
			scan->candidates[scan->candidate_count++].function = function;
			*status = PLACEMENT_MISPLACED;
		}
	}
	groups_release(&by_node);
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
		falls += scan->candidates[i].function < scan->candidates[i - 1].function;
	return falls * 10 >= (scan->candidate_count - 1) * 9;
}

static int compare_candidates(const void *first, const void *second)
{
	const struct candidate *a = first, *b = second;

	return a->seldom_needed != b->seldom_needed ? COMPARE(a->seldom_needed, b->seldom_needed)
						    : COMPARE(a->function, b->function);
}

/* Of all the orders that put widely needed functions first, takes the closest to the binary's. */
static void sort_by_need(struct scan *scan)
{
	const struct order *order = &scan->placement->order;
	bool seldom_needed = false;

	sort_array(scan->candidates, scan->candidate_count, sizeof *scan->candidates,
		   compare_candidates);
	for (size_t i = 0; i < scan->candidate_count; i++) {
		const uint32_t place = scan->states[scan->candidates[i].function].place;
		const uint32_t ran = order->graph.nodes[order->functions[place]].facts.ran;

		if (ran >= NEARLY_EVERY_RUN || ran <= SOME_RUNS)
			seldom_needed = ran <= SOME_RUNS;
		scan->candidates[i].seldom_needed = seldom_needed;
	}
	sort_array(scan->candidates, scan->candidate_count, sizeof *scan->candidates,
		   compare_candidates);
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
	uint32_t *rising =
		subsequence_longest(&scan->candidates->function, sizeof *scan->candidates,
				    scan->candidate_count, &length);
	uint32_t last = NONE, unlisted = 0;

	for (size_t i = 0; i < length; i++) {
		const uint32_t function = scan->candidates[rising[i]].function;
		const struct function_state *state = &scan->states[function];

		if (function >= scan->start && function < scan->end &&
		    (!i || state->unlisted == unlisted)) {
			scan->placement->statuses[state->place] = PLACEMENT_IN_ORDER;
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

static void count_statuses(struct placement *placement)
{
	memset(placement->counts, 0, sizeof placement->counts);
	for (size_t place = 0; place < placement->order.count; place++)
		placement->counts[placement->statuses[place]]++;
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
		const uint32_t function = scan->candidates[i].function;
		const struct function_state *state = &scan->states[function];

		if (placement->statuses[state->place] == PLACEMENT_MISPLACED &&
		    (state->folded || (function > last_in_order && function < start_files)))
			places[count++] = state->place;
		placement->folded +=
			state->folded && placement->statuses[state->place] == PLACEMENT_MISPLACED;
	}
	count_statuses(placement);
	if (count * 3 <= placement->counts[PLACEMENT_IN_ORDER]) {
		while (count)
			placement->statuses[places[--count]] = PLACEMENT_EXEMPT;
		placement->folded = 0;
	}
	count_statuses(placement);
	free(places);
}

void placement_init(struct placement *placement, const struct profile *profile,
		    const struct binary *binary, const bool *runtime, enum reference reference)
{
	struct scan scan = {
		.placement = placement,
		.binary = binary,
		.states = xcalloc(binary->function_count, sizeof *scan.states),
		.named = xcalloc(binary->symbol_count, sizeof *scan.named),
		.candidates = xcalloc(binary->function_count, sizeof *scan.candidates),
		.end = binary->function_count,
	};

	*placement = (struct placement){.runtime = runtime};
	order_init(&placement->order, profile, reference & REFERENCE_MATCHED ? binary : NULL);
	placement->statuses = xcalloc(placement->order.count, sizeof *placement->statuses);
	placement->nodes = xcalloc(binary->function_count, sizeof *placement->nodes);
	read_symbols(&scan);
	assign_places(&scan);
	count_unlisted(&scan);
	note_gathering(&scan);
	if (reference & REFERENCE_ANY_RELEASE && placement->gathered && !runs_backwards(&scan)) {
		sort_by_need(&scan);
		narrow_to_range(&scan);
	}
	exempt_immovables(&scan, mark_in_order(&scan));
	free(scan.states);
	free(scan.named);
	free(scan.candidates);
}

void placement_release(struct placement *placement)
{
	order_release(&placement->order);
	free(placement->statuses);
	free(placement->nodes);
}
