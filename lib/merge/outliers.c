#include "merge/outliers.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "merge/claims.h"
#include "merge/minority.h"

enum {
	/* The share of disputed claims may exceed the usual one by this. */
	DISPUTE_MARGIN = SHARE_ONE / 6,
	/*
	 * A listed function leaves its neighbours in the link, so a long random list is worse than
	 * no order. All the weight may bring in this many times the functions of a large vote.
	 */
	ROOM_IN_SIZES = 4,
	/* Short recordings all find different functions, and are then no outliers for it. */
	MOST_TIMES_USUAL_NOVELTY = 2,
	/* So few functions say nothing about a vote, and move few pages. */
	FEW_FUNCTIONS = 32,
	/* Claims are counted by hash, so that memory does not grow with the number of votes. */
	BUCKETS_PER_FUNCTION = 32,
	MOST_BUCKETS = 1 << 23,
	/* This puts any share of runs in the last band of a layout. */
	APPENDED_RAN_DIVISOR = 64,
};

/* The weight of the votes that ran a function, and of those among them that make a claim on it. */
struct support {
	uint64_t ran, claimed;
};

struct screen {
	const struct names *names;
	struct support *supports; /* by name */
	uint64_t total;		  /* the weight of the votes that ran */
	/* These two are NULL until a vote makes a claim. */
	uint64_t *name_hashes, *buckets;
	size_t bucket_count; /* a power of two */
};

enum figure {
	SIZE,	 /* the real functions that it ran */
	NOVELTY, /* what it brought, for its weight */
	DISPUTE, /* the share of its claims that are disputed */
	FIGURES
};

struct measures {
	struct weighted_value figures[FIGURES]; /* the weight is 0 if the vote has none */
	uint64_t disputed;
	bool has_claims, has_partial_runs;
	/* Its part in the functions that only a minority ran, in millionths of a function. */
	uint64_t brought;
};

static uint64_t *claim_weight(const struct screen *screen, uint64_t claim)
{
	return &screen->buckets[claim & (screen->bucket_count - 1)];
}

static void add_vote(struct screen *screen, const struct graph *graph, uint64_t weight)
{
	uint64_t *claims = NULL;

	screen->total += graph_has_runs(graph) ? weight : 0;
	for (size_t i = 0; i < graph->node_count; i++) {
		const struct node *node = &graph->nodes[i];

		screen->supports[node->name].ran += node->facts.ran ? weight : 0;
		if (!has_claim(node))
			continue;
		if (!screen->buckets) {
			screen->name_hashes = claims_hash_names(screen->names);
			screen->buckets = xcalloc(screen->bucket_count, sizeof *screen->buckets);
		}
		if (!claims)
			claims = claims_of(graph, screen->name_hashes);
		screen->supports[node->name].claimed += weight;
		*claim_weight(screen, claims[i]) += weight;
	}
	free(claims);
}

/*
 * A claim is disputed if only a minority makes it, and another vote makes a different one. The
 * share is of the functions that more than a minority has claims on, which no junk can pad.
 */
static struct measures measure(const struct screen *screen, const struct graph *graph,
			       uint64_t weight)
{
	struct measures found = {0};
	uint64_t *claims = NULL, supported = 0, size = 0;

	for (size_t i = 0; i < graph->node_count; i++) {
		const struct node *node = &graph->nodes[i];
		const struct support *support = &screen->supports[node->name];

		if (node->facts.ran && !node->facts.inlined) {
			size++;
			found.has_partial_runs |= node->facts.ran < SHARE_ONE;
			if (is_minority(support->ran, screen->total))
				found.brought += weight * SHARE_ONE / support->ran;
		}
		if (!has_claim(node))
			continue;
		if (!claims)
			claims = claims_of(graph, screen->name_hashes);

		const uint64_t agreeing = *claim_weight(screen, claims[i]);

		supported += !is_minority(support->claimed, screen->total);
		found.disputed +=
			agreeing < support->claimed && is_minority(agreeing, screen->total);
	}
	found.has_claims = claims;
	if (size) {
		found.figures[SIZE] = (struct weighted_value){size, weight};
		found.figures[NOVELTY] = (struct weighted_value){found.brought / weight, weight};
	}
	if (supported)
		found.figures[DISPUTE] =
			(struct weighted_value){found.disputed * SHARE_ONE / supported, weight};
	free(claims);
	return found;
}

static uint64_t reached(const struct measures *all, size_t count, enum figure figure,
			uint64_t parts)
{
	struct weighted_value *values = xcalloc(count, sizeof *values);

	for (size_t i = 0; i < count; i++)
		values[i] = all[i].figures[figure];

	const uint64_t value = upper_quantile(values, count, parts);

	free(values);
	return value;
}

/* Returns the room of all the outliers together. */
static uint64_t judge(struct votes *votes, const struct measures *all, uint64_t total)
{
	const size_t count = votes->count;
	const uint64_t size = reached(all, count, SIZE, MINORITY_PARTS) + FEW_FUNCTIONS;
	const uint64_t most_novelty = MOST_TIMES_USUAL_NOVELTY * reached(all, count, NOVELTY, 2);
	const uint64_t most_dispute = reached(all, count, DISPUTE, 2) + DISPUTE_MARGIN;
	uint64_t outlying = 0, claiming = 0;

	for (size_t i = 0; i < count; i++)
		claiming += all[i].has_claims ? votes->items[i].weight : 0;
	for (size_t i = 0; i < count; i++) {
		struct vote *vote = &votes->items[i];
		const uint64_t brought = all[i].brought / SHARE_ONE;

		if (!is_minority(vote->weight, total))
			continue;
		vote->is_outlier =
			(brought > count_scale(ROOM_IN_SIZES * size, vote->weight, total) &&
			 brought > size / count && all[i].figures[NOVELTY].value > most_novelty) ||
			(all[i].disputed > FEW_FUNCTIONS &&
			 all[i].figures[DISPUTE].value > most_dispute);
		vote->is_unchecked = !all[i].has_claims && claiming > total / 2 &&
				     (vote->complete || all[i].has_partial_runs);
		outlying += vote->is_outlier ? vote->weight : 0;
	}

	const uint64_t room = outlying ? count_scale(ROOM_IN_SIZES * size, outlying, total) : 0;

	/* In a large crowd, an outlier's own weight would leave no room for a new workload. */
	return room > size / 2 ? room : size / 2;
}

static bool screen_votes(struct screen *screen, struct votes *votes, struct measures *all,
			 struct error *error)
{
	for (size_t pass = 0; pass < 2; pass++) {
		for (size_t i = 0; i < votes->count; i++) {
			const struct graph *graph = votes_load(votes, &votes->items[i], error);

			if (!graph)
				return false;
			if (!pass)
				add_vote(screen, graph, votes->items[i].weight);
			else
				all[i] = measure(screen, graph, votes->items[i].weight);
		}
	}
	return true;
}

bool outliers_mark(struct votes *votes, uint64_t *room, struct error *error)
{
	struct screen screen = {.names = votes->names, .bucket_count = 1};
	uint64_t total = 0, lightest = UINT64_MAX;

	for (const struct vote *at = votes->items; at < votes->items + votes->count; at++) {
		total += at->weight;
		lightest = at->weight < lightest ? at->weight : lightest;
		while (screen.bucket_count < MOST_BUCKETS &&
		       screen.bucket_count / BUCKETS_PER_FUNCTION < at->node_count)
			screen.bucket_count *= 2;
	}
	*room = 0;
	if (!is_minority(lightest, total))
		return true;
	screen.supports = xcalloc(votes->names->count, sizeof *screen.supports);

	struct measures *all = xcalloc(votes->count, sizeof *all);
	const bool ok = screen_votes(&screen, votes, all, error);

	if (ok)
		*room = judge(votes, all, screen.total);
	free(all);
	free(screen.supports);
	free(screen.name_hashes);
	free(screen.buckets);
	return ok;
}

static uint32_t ran_of(const struct frame *function)
{
	return function->facts.ran == NONE ? SHARE_ONE : function->facts.ran;
}

static int most_needed_first(const void *first, const void *second, void *names)
{
	const struct frame *a = *(const struct frame *const *)first;
	const struct frame *b = *(const struct frame *const *)second;
	const int orders[] = {COMPARE(a->facts.inlined, b->facts.inlined),
			      COMPARE(ran_of(b), ran_of(a)), COMPARE(b->total, a->total),
			      COMPARE(a->facts.first, b->facts.first)};

	for (size_t i = 0; i < COUNT_OF(orders); i++)
		if (orders[i])
			return orders[i];
	return names_compare(names, a->name, b->name);
}

/* Without a first or edges they are laid out by name, which keeps many neighbours together. */
void outliers_append(struct profile *consensus, const struct profile *outliers, uint64_t room)
{
	const struct frame **ranked = xcalloc(outliers->frame_count, sizeof *ranked);
	size_t count = 0;

	for (size_t i = 0; i < outliers->frame_count; i++)
		if (by_name_get(&consensus->functions, outliers->frames[i].name) == NONE)
			ranked[count++] = &outliers->frames[i];
	sort_array_with(ranked, count, sizeof *ranked, most_needed_first, consensus->names);
	for (size_t i = 0; i < count && i < room; i++) {
		const frame_id id = profile_frame(consensus, ranked[i]->name);
		struct facts *facts = &consensus->frames[id].facts;

		facts->size = ranked[i]->facts.size;
		facts->inlined = ranked[i]->facts.inlined;
		facts->ran = (uint32_t)count_scale(ran_of(ranked[i]), 1, APPENDED_RAN_DIVISOR);
	}
	free(ranked);
}
