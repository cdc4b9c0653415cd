/*
 * A consensus flatters the submissions that it was made from. So the judges of two are those that
 * both were made from: new ones would favour the later, however false they are.
 */
#include "report/regression.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "profile/read.h"
#include "report/score.h"

/* What a judge may lose to any change. */
#define TOLERATED_SHARE 0.05
#define TOLERATED_PAGES 3.0

/*
 * Honest new submissions of other workloads rightly cost a judge some pages. If they had all the
 * weight, it could lose this much of what the earlier order saved it.
 */
#define TOLERATED_DILUTION 0.5

/*
 * An order keeps together what the same submissions ran. So false ones cut a judge's code into
 * stretches that still fill their pages, and the loss shows only at the larger size.
 */
static const struct {
	uint64_t bytes;
	const char *keys[2], *words[2];
} page_sizes[] = {
	{SCORE_PAGE_BYTES, {"earlier", "present"}, {"earlier", "present"}},
	{SCORE_FAULT_AROUND_BYTES, {"earlier_64k", "present_64k"}, {"earlier/64K", "present/64K"}},
};

enum {
	EARLIER,
	PRESENT
};

static const struct order no_order;

struct comparison {
	struct order orders[2];
	double growth; /* the share of the weight that credible newcomers have */
	size_t judges, losers;
	uint64_t weight, losers_weight;
	double sums[COUNT_OF(page_sizes)][2]; /* of the judges' scores, by weight */
};

/* The order stays zeroed if the object is "-". */
static bool load_order(struct order *order, const char *object, struct submission_set *set,
		       const char *which)
{
	if (equal(object, "-"))
		return true;

	const char *const command[] = {"git", "cat-file", "blob", object, NULL};
	char *name = xasprintf("the %s consensus of %s", which, set->binaries.items[0]);
	struct error *error = &set->reader->error;
	struct buffer text = {0};
	struct input *input = NULL;
	struct profile profile;

	profile_init(&profile, &set->names);
	if (subprocess_capture(command, &text))
		input = input_from_memory(name, text.length ? text.text : "", text.length);
	else
		error_set(error, STATUS_SYSTEM, "%s: git could not read object %s", name, object);
	if (input && profile_read(&profile, input, error))
		order_init(order, &profile, NULL);
	input_close(input);
	profile_release(&profile);
	buffer_release(&text);
	free(name);
	return !error->status;
}

static bool load_orders(struct comparison *comparison, const char *objects,
			struct submission_set *set)
{
	char *copy = xstrdup(objects), *present = copy;
	const char *earlier = strsep(&present, " ");
	const bool ok =
		load_order(&comparison->orders[EARLIER], earlier, set, "earlier") &&
		load_order(&comparison->orders[PRESENT], present ? present : "-", set, "present");

	free(copy);
	return ok;
}

/* Adds a judge's scores at one of the page sizes, and tells whether it clearly loses there. */
static bool loses(struct comparison *comparison, const struct graph *runs, uint64_t weight,
		  size_t size)
{
	const uint64_t bytes = page_sizes[size].bytes;
	const double unordered = (double)score_order(&no_order, runs, bytes).touched;
	double touched[2];

	for (size_t i = EARLIER; i <= PRESENT; i++) {
		const struct score score = score_order(&comparison->orders[i], runs, bytes);

		touched[i] = (double)score.touched;
		comparison->sums[size][i] += (double)weight * touched[i] / (double)score.fewest;
	}

	const double saved = unordered > touched[EARLIER] ? unordered - touched[EARLIER] : 0;

	return touched[PRESENT] > touched[EARLIER] * (1 + TOLERATED_SHARE) + TOLERATED_PAGES +
					  saved * TOLERATED_DILUTION * comparison->growth;
}

static void ask_judge(struct comparison *comparison, const struct graph *runs, uint64_t weight)
{
	bool lost = false;

	if (!score_order(&no_order, runs, SCORE_PAGE_BYTES).fewest)
		return;
	for (size_t size = 0; size < COUNT_OF(page_sizes); size++)
		lost |= loses(comparison, runs, weight, size);
	comparison->judges++;
	comparison->weight += weight;
	comparison->losers += lost;
	comparison->losers_weight += lost ? weight : 0;
}

/* Initialises the votes of the new submissions, or of the others, and returns their weight. */
static uint64_t gather(struct votes *votes, const struct submission_set *set,
		       const struct annotations *changes, bool newcomers)
{
	size_t *is_new = xcalloc(set->count, sizeof *is_new);
	uint64_t weight = 0;

	for (size_t i = 0; i < set->count; i++)
		is_new[i] = annotations_get(changes, set->items[i].path) != NULL;
	submission_set_votes_outside(set, is_new, !newcomers, votes);
	voting_settle_weights(votes, &set->reader->policy.voting, &set->reader->error);
	for (size_t i = 0; i < votes->count; i++)
		weight += votes->items[i].weight;
	free(is_new);
	return weight;
}

/* The weight of the new votes that the earlier order helps, as it does real runs and no junk. */
static uint64_t credible_weight(struct votes *added, const struct order *earlier,
				struct error *error)
{
	uint64_t weight = 0;

	for (size_t i = 0; i < added->count; i++) {
		const struct graph *runs = votes_load(added, &added->items[i], error);

		if (runs && score_order(earlier, runs, SCORE_PAGE_BYTES).touched <
				    score_order(&no_order, runs, SCORE_PAGE_BYTES).touched)
			weight += added->items[i].weight;
	}
	return weight;
}

static void ask_judges(struct comparison *comparison, struct submission_set *set,
		       const struct annotations *changes)
{
	struct error *error = &set->reader->error;
	struct votes votes;
	const uint64_t new_weight = gather(&votes, set, changes, true);
	const uint64_t credible = credible_weight(&votes, &comparison->orders[EARLIER], error);

	votes_release(&votes);

	const uint64_t kept_weight = gather(&votes, set, changes, false);

	if (kept_weight) {
		comparison->growth = (double)credible / (double)(kept_weight + new_weight);
	} else {
		/* With no other judges left, the new ones may still find the earlier consensus
		 * better. */
		votes_release(&votes);
		gather(&votes, set, changes, true);
	}
	for (size_t i = 0; i < votes.count; i++) {
		const struct graph *runs = votes_load(&votes, &votes.items[i], error);

		if (runs)
			ask_judge(comparison, runs, votes.items[i].weight);
	}
	votes_release(&votes);
}

static void check_binary(struct table *table, struct submission_set *set, const char *binary,
			 const struct annotations *changes, struct string_list *worse)
{
	struct comparison comparison = {0};

	if (load_orders(&comparison, annotations_get(changes, binary), set))
		ask_judges(&comparison, set, changes);

	const bool is_worse =
		comparison.losers && 2 * comparison.losers_weight >= comparison.weight;

	table_begin_row(table);
	table_add_fact(table, "binary", "binary", AS_TEXT(binary));
	for (size_t size = 0; size < COUNT_OF(page_sizes); size++)
		for (size_t i = EARLIER; i <= PRESENT; i++)
			table_add_fact(table, page_sizes[size].keys[i], page_sizes[size].words[i],
				       AS_RATIO(comparison.sums[size][i], comparison.weight));
	table_add_fact(table, "losers", "judges that lose",
		       AS_PART(comparison.losers, comparison.judges));
	table_add_fact(table, "worse", "clearly worse", AS_FLAG(is_worse));
	if (is_worse)
		string_list_add(worse, binary);
	order_release(&comparison.orders[EARLIER]);
	order_release(&comparison.orders[PRESENT]);
}

void regression_check(struct table *table, struct submission_set *set,
		      const struct annotations *changes, struct string_list *worse)
{
	table_begin_rows(table, "changed", "Scores of the binaries whose consensus changed");
	while (submission_set_next(set))
		for (size_t i = 0; i < set->binaries.count; i++)
			if (annotations_get(changes, set->binaries.items[i]))
				check_binary(table, set, set->binaries.items[i], changes, worse);
}
