#include "report/placement.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/subsequence.h"
#include "base/text.h"
#include "profile/symbol.h"

/* Any order puts what nearly every run needs before what many do without. Between, they differ. */
enum {
	NEARLY_EVERY_RUN = SHARE_ONE / 10 * 9,
	SOME_RUNS = SHARE_ONE / 4 * 3,
};

/* What is known of one of the binary's functions. */
struct standing {
	uint32_t place;	    /* the first in the order that names it, or NONE */
	uint32_t strangers; /* so far: functions that nothing would have put among the listed */
	bool folded;	    /* it has names that may belong to another's section */
};

/* A name of the graph that one of the binary's functions bears. */
struct bearer {
	node_id node;
	uint32_t function;
};

/* A member of a rising sequence. */
struct rung {
	uint32_t function;
	bool seldom_needed;
};

struct judge {
	struct placement *placement;
	const struct binary *binary;
	struct standing *standings;
	struct bearer *bearers;
	size_t bearer_count;
	struct rung *rungs; /* the candidates, by place and then by falling address */
	size_t rung_count;
	size_t start, end; /* the functions that can be in order */
};

static void add_bearer(struct judge *judge, const char *name, uint32_t function)
{
	const struct graph *graph = &judge->placement->order.graph;
	const node_id node = graph_find(graph, name);
	node_id *widest = &judge->placement->nodes[function];

	if (node == NONE)
		return;
	judge->bearers[judge->bearer_count++] = (struct bearer){node, function};
	if (*widest == NONE || graph->nodes[node].facts.ran > graph->nodes[*widest].facts.ran)
		*widest = node;
}

static void read_symbols(struct judge *judge)
{
	const struct binary *binary = judge->binary;

	for (size_t i = 0; i < binary->function_count; i++)
		judge->standings[i].place = judge->placement->nodes[i] = NONE;
	for (size_t i = 0; i < binary->symbol_count; i++) {
		const struct symbol *symbol = &binary->symbols[i];
		const struct symbol *function = binary_function_at(binary, symbol->address);

		if (!function || function->address != symbol->address)
			continue;

		struct standing *standing = &judge->standings[function - binary->functions];

		standing->folded |= symbol->name != function->name &&
				    !symbol_is_variant(symbol->name, function->name);
		add_bearer(judge, symbol->name, (uint32_t)(function - binary->functions));
	}
}

static size_t node_of_bearer(const void *bearers, size_t bearer)
{
	return ((const struct bearer *)bearers)[bearer].node;
}

/* Same-named statics are all candidates for one place. */
static void claim_places(struct judge *judge)
{
	const struct order *order = &judge->placement->order;
	const bool has_runs = graph_has_runs(&order->graph);
	struct groups by_node;

	groups_init(&by_node, order->graph.node_count, judge->bearer_count, node_of_bearer,
		    judge->bearers);
	for (uint32_t place = 0; place < order->count; place++) {
		const struct group group = groups_get(&by_node, order->functions[place]);
		enum fate *fate = &judge->placement->fates[place];

		/* Guesses come partly in the build's own order, so they prove nothing. */
		if (group.count && has_runs &&
		    !order->graph.nodes[order->functions[place]].facts.ran) {
			*fate = FATE_GUESSED;
			continue;
		}
		*fate = group.count ? FATE_EXCUSED : FATE_ABSENT;
		for (size_t i = group.count; i-- > 0;) {
			const uint32_t function = judge->bearers[group.members[i]].function;
			struct standing *standing = &judge->standings[function];

			if (standing->place != NONE || judge->placement->runtime[function])
				continue;
			standing->place = place;
			judge->rungs[judge->rung_count++].function = function;
			*fate = FATE_ASTRAY;
		}
	}
	groups_release(&by_node);
}

/* A listed name brings its clones along, whether or not they are listed. */
static void count_strangers(struct judge *judge)
{
	const struct order *order = &judge->placement->order;
	struct names stems = {0};
	uint32_t strangers = 0, last = NONE;

	for (size_t place = 0; place < order->count; place++)
		names_intern(&stems, order_name(order, place),
			     symbol_stem_length(order_name(order, place)));
	for (size_t i = 0; i < judge->binary->function_count; i++) {
		const char *name = judge->binary->functions[i].name;
		struct standing *standing = &judge->standings[i];

		if (standing->place != NONE) {
			judge->placement->together += last == strangers;
			last = strangers;
		} else if (!judge->placement->runtime[i]) {
			strangers += names_find(&stems, name, symbol_stem_length(name)) == NONE;
		}
		standing->strangers = strangers;
	}
	names_release(&stems);
}

/* No release would give the reverse of this one's order, though it may go by need. */
static bool runs_backwards(const struct judge *judge)
{
	size_t falls = 0;

	for (size_t i = 1; i < judge->rung_count; i++)
		falls += judge->rungs[i].function < judge->rungs[i - 1].function;
	return falls * 10 >= (judge->rung_count - 1) * 9;
}

static int compare_rungs(const void *first, const void *second)
{
	const struct rung *a = first, *b = second;

	return a->seldom_needed != b->seldom_needed ? COMPARE(a->seldom_needed, b->seldom_needed)
						    : COMPARE(a->function, b->function);
}

/* Of all the orders that go by need, takes the one that the binary is closest to. */
static void sort_by_need(struct judge *judge)
{
	const struct order *order = &judge->placement->order;
	bool seldom_needed = false;

	sort_array(judge->rungs, judge->rung_count, sizeof *judge->rungs, compare_rungs);
	for (size_t i = 0; i < judge->rung_count; i++) {
		const uint32_t place = judge->standings[judge->rungs[i].function].place;
		const uint32_t ran = order->graph.nodes[order->functions[place]].facts.ran;

		if (ran >= NEARLY_EVERY_RUN || ran <= SOME_RUNS)
			seldom_needed = ran <= SOME_RUNS;
		judge->rungs[i].seldom_needed = seldom_needed;
	}
	sort_array(judge->rungs, judge->rung_count, sizeof *judge->rungs, compare_rungs);
}

/* An order makes one stretch of code: that in which the listed outnumber strangers by most. */
static void narrow_to_stretch(struct judge *judge)
{
	const struct standing *standings = judge->standings;
	size_t start = 0, lead = 0, best = 0;

	for (size_t i = 0; i < judge->binary->function_count; i++) {
		if (standings[i].place != NONE) {
			start = lead++ ? start : i;
			if (lead > best) {
				best = lead;
				judge->start = start;
				judge->end = i + 1;
			}
		} else if (lead && standings[i].strangers != standings[i - 1].strangers) {
			lead--;
		}
	}
}

/* Returns the last function that is in order. */
static uint32_t mark_in_order(struct judge *judge)
{
	size_t length;
	uint32_t *rising = subsequence_longest(&judge->rungs->function, sizeof *judge->rungs,
					       judge->rung_count, &length);
	uint32_t last = NONE, strangers = 0;

	for (size_t i = 0; i < length; i++) {
		const uint32_t function = judge->rungs[rising[i]].function;
		const struct standing *standing = &judge->standings[function];

		if (function >= judge->start && function < judge->end &&
		    (!i || standing->strangers == strangers)) {
			judge->placement->fates[standing->place] = FATE_IN_ORDER;
			last = function;
		}
		strangers = standing->strangers;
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
static bool lld_may_have_ordered(const struct judge *judge, uint64_t text_address)
{
	const struct binary *binary = judge->binary;
	bool may_be_amid = binary->header.e_machine != EM_X86_64, passed_listed = false;
	size_t movable = 0;

	for (size_t i = 0; i < binary->function_count; i++) {
		if (opens_start_file(&binary->functions[i])) {
			if (passed_listed)
				return true;
			may_be_amid |= judge->placement->nodes[i] != NONE;
		}
		passed_listed |= judge->standings[i].place != NONE &&
				 binary->functions[i].address >= text_address;
		movable += !judge->placement->runtime[i];
	}
	return may_be_amid && judge->rung_count * 2 <= movable;
}

/* Functions of one object lie together too, but after the start files or outside .text. */
static void note_gathering(struct judge *judge)
{
	const struct binary *binary = judge->binary;
	size_t gathered = 0;
	GElf_Shdr text;

	if (!binary_section(binary, ".text", &text))
		return;

	const size_t end = linked_by(binary, "LLD ") && lld_may_have_ordered(judge, text.sh_addr)
				   ? binary->function_count
				   : first_of_start_files(binary);

	for (size_t i = 0; i < end; i++)
		gathered += judge->standings[i].place != NONE &&
			    binary->functions[i].address >= text.sh_addr;
	judge->placement->gathered = gathered * 2 > judge->rung_count;
}

static void count_fates(struct placement *placement)
{
	memset(placement->counts, 0, sizeof placement->counts);
	for (size_t place = 0; place < placement->order.count; place++)
		placement->counts[placement->fates[place]]++;
}

/*
 * GNU ld and gold keep .text.unlikely and its like between the ordered code and the start files,
 * and find a section only by the name of the function that it was made for. Code in some other
 * order looks the same, so such functions are excused only if they are few.
 */
static void excuse_immovables(struct judge *judge, uint32_t last_in_order)
{
	struct placement *placement = judge->placement;
	const size_t start_files = first_of_start_files(judge->binary);
	uint32_t *places = xcalloc(judge->rung_count, sizeof *places);
	size_t count = 0;

	for (size_t i = 0; i < judge->rung_count; i++) {
		const uint32_t function = judge->rungs[i].function;
		const struct standing *standing = &judge->standings[function];

		if (placement->fates[standing->place] == FATE_ASTRAY &&
		    (standing->folded || (function > last_in_order && function < start_files)))
			places[count++] = standing->place;
		placement->folded +=
			standing->folded && placement->fates[standing->place] == FATE_ASTRAY;
	}
	count_fates(placement);
	if (count * 3 <= placement->counts[FATE_IN_ORDER]) {
		while (count)
			placement->fates[places[--count]] = FATE_EXCUSED;
		placement->folded = 0;
	}
	count_fates(placement);
	free(places);
}

void placement_init(struct placement *placement, const struct profile *profile,
		    const struct binary *binary, const bool *runtime, enum standard standard)
{
	struct judge judge = {
		.placement = placement,
		.binary = binary,
		.standings = xcalloc(binary->function_count, sizeof *judge.standings),
		.bearers = xcalloc(binary->symbol_count, sizeof *judge.bearers),
		.rungs = xcalloc(binary->function_count, sizeof *judge.rungs),
		.end = binary->function_count,
	};

	*placement = (struct placement){.runtime = runtime};
	order_init(&placement->order, profile, standard & STANDARD_MATCHED ? binary : NULL);
	placement->fates = xcalloc(placement->order.count, sizeof *placement->fates);
	placement->nodes = xcalloc(binary->function_count, sizeof *placement->nodes);
	read_symbols(&judge);
	claim_places(&judge);
	count_strangers(&judge);
	note_gathering(&judge);
	if (standard & STANDARD_ANY_RELEASE && placement->gathered && !runs_backwards(&judge)) {
		sort_by_need(&judge);
		narrow_to_stretch(&judge);
	}
	excuse_immovables(&judge, mark_in_order(&judge));
	free(judge.standings);
	free(judge.bearers);
	free(judge.rungs);
}

void placement_release(struct placement *placement)
{
	order_release(&placement->order);
	free(placement->fates);
	free(placement->nodes);
}
