#include "report/layout-check.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/output.h"
#include "base/text.h"
#include "report/c-runtime.h"
#include "report/pages.h"

struct layout_check {
	const struct profile *profile;
	struct placement own, matched;
	struct placement loose;		  /* by REFERENCE_ANY_RELEASE, if those two fail */
	const struct placement *followed; /* whichever of the three fits the binary best */
	const struct cause *cause;	  /* NULL if it is ordered */
	struct pages pages;
};

static bool is_closer(const struct placement *a, const struct placement *b)
{
	return (uint64_t)a->counts[PLACEMENT_IN_ORDER] * placement_judged(b) >
	       (uint64_t)b->counts[PLACEMENT_IN_ORDER] * placement_judged(a);
}

/*
 * Whether another release of profiledb could have ordered the binary; each arranges the same
 * functions differently.
 */
static bool passes_loosely(struct layout_check *check, enum reference reference, size_t expected,
			   unsigned threshold)
{
	placement_release(&check->loose);
	placement_init(&check->loose, check->profile, check->own.binary, check->own.runtime,
		       reference | REFERENCE_ANY_RELEASE);
	return !diagnosis_of_layout(&check->loose, expected, threshold);
}

/* Sets followed and cause. */
static void judge(struct layout_check *check, unsigned threshold)
{
	const size_t expected = placement_judged(&check->own) + check->own.counts[PLACEMENT_ABSENT];
	const struct cause *own = diagnosis_of_layout(&check->own, expected, threshold);
	const struct cause *matched = diagnosis_of_layout(&check->matched, expected, threshold);
	const bool is_matched =
		!own != !matched ? !matched : !is_closer(&check->own, &check->matched);

	check->followed = is_matched ? &check->matched : &check->own;
	check->cause = is_matched ? matched : own;
	if (check->cause && (check->own.gathered || check->matched.gathered) &&
	    (passes_loosely(check, REFERENCE_MATCHED, expected, threshold) ||
	     passes_loosely(check, REFERENCE_OWN, expected, threshold))) {
		check->followed = &check->loose;
		check->cause = NULL;
	}
}

static void report_match(struct table *table, const struct layout_check *check)
{
	const struct placement *own = &check->own, *matched = &check->matched;
	const char *linked = own->binary->build_id;
	char *profiled = meta_get_string(&check->profile->meta, "buildid");
	const size_t expected = own->order.count - own->counts[PLACEMENT_INLINED];
	double cost = 0, found = 0;

	for (size_t place = 0; place < own->order.count; place++) {
		const double more =
			(double)own->order.graph.nodes[own->order.functions[place]].cost;

		cost += more;
		found += own->statuses[place] == PLACEMENT_ABSENT ? 0 : more;
	}
	table_begin_facts(table, "match", "Match");
	table_add_fact(table, "binary", "binary", AS_TEXT(base_name(check->own.binary->path)));
	table_add_fact(table, "profiled", "profile of",
		       AS_JSON(meta_get(&check->profile->meta, "binary")));
	table_add_fact(table, "same_build", "same build-id",
		       profiled && linked ? AS_FLAG(equal(profiled, linked)) : UNKNOWN);
	table_add_fact(table, "functions", "functions found by name",
		       AS_PART(expected - own->counts[PLACEMENT_ABSENT], expected));
	table_add_fact(table, "cost_share", "their share of cost", AS_SHARE(found, cost));
	table_add_fact(table, "matched", "with renamed and new ones",
		       AS_COUNT(matched->order.count - matched->counts[PLACEMENT_ABSENT] -
				matched->counts[PLACEMENT_INLINED]));
	free(profiled);
}

static void report_pages(struct table *table, const struct pages *pages)
{
	table_begin_rows(table, "pages", "Pages touched, against the fewest possible");
	if (!pages_footprint(pages, NEED_ANY_RUN).bytes)
		return;
	for (enum need need = 0; need < NEED_NO_RUN; need++) {
		const struct footprint used = pages_footprint(pages, need);

		table_begin_row(table);
		table_add_fact(table, "runs", "needed by", AS_TEXT(need_words(need)));
		table_add_fact(table, "bytes", "code", AS_BYTES(used.bytes));
		table_add_fact(table, "touched", "touched", AS_COUNT(used.touched));
		table_add_fact(table, "fewest", "fewest", AS_COUNT(used.fewest));
		table_add_fact(table, "ratio", "ratio", AS_RATIO(used.touched, used.fewest));
	}
}

static void report_misplaced(struct table *table, const struct placement *placement)
{
	/* If hardly any function is in order, a list of the misplaced ones does not help. */
	const bool significant =
		placement->counts[PLACEMENT_IN_ORDER] * 3 >= placement_judged(placement);

	table_begin_rows(table, "astray", "First functions out of place");
	for (size_t place = 0;
	     significant && place < placement->order.count && table->row_count < table->row_limit;
	     place++) {
		if (placement->statuses[place] != PLACEMENT_MISPLACED)
			continue;
		table_begin_row(table);
		table_add_fact(table, "place", "place", AS_COUNT(place + 1));
		table_add_fact(table, "function", "function",
			       AS_FUNCTION(order_name(&placement->order, place)));
	}
}

static void report_layout(struct table *table, const struct layout_check *check)
{
	const struct placement *placement = check->followed;
	const struct cause *cause = check->cause;

	table_begin_facts(table, "layout", "Layout");
	table_add_fact(table, "ordered", "ordered", AS_FLAG(!cause));
	table_add_fact(table, "in_order", "functions in order",
		       AS_PART(placement->counts[PLACEMENT_IN_ORDER], placement_judged(placement)));
	if (placement == &check->loose)
		table_add_fact(table, "exact", "as this release would", AS_FLAG(false));
	table_add_fact(table, "not_judged", "not judged",
		       AS_COUNT(placement->counts[PLACEMENT_EXEMPT]));
	if (table->as_json || placement->counts[PLACEMENT_GUESSED])
		table_add_fact(table, "guessed", "new ones, placed by guess",
			       AS_COUNT(placement->counts[PLACEMENT_GUESSED]));
	if (table->as_json)
		table_add_fact(table, "cause", NULL, AS_TEXT(cause ? cause->key : NULL));
	table_add_fact(table, "explanation", "likely cause",
		       AS_TEXT(cause ? cause->explanation : NULL));
	table_add_fact(table, "remedy", "remedy", AS_TEXT(cause ? cause->remedy : NULL));
	table_add_fact(table, "pages", "pages of code",
		       AS_COUNT(pages_footprint(&check->pages, NEED_NO_RUN).touched));
	table_add_fact(table, "page_size", "page size", AS_BYTES(check->pages.size));
	table_add_fact(table, "caution", "caution",
		       AS_TEXT(cause ? NULL
				     : "a profile flatters a binary that it ordered; for the gain, "
				       "use --baseline and one that had no part"));
}

static bool save_map(const struct layout_check *check, const char *path, struct error *error)
{
	struct output output;

	if (!output_open(&output, path, error))
		return false;

	char *title = xasprintf("%s: %s", base_name(check->own.binary->path),
				check->cause ? "not ordered" : "ordered");

	pages_draw(&check->pages, title, output.stream);
	free(title);
	return output_commit(&output, error);
}

bool layout_check(struct table *table, const struct profile *profile, const struct binary *binary,
		  struct layout_options options, const struct cause **cause, struct error *error)
{
	struct layout_check check = {profile, .pages = {&check.matched, options.page_size}};
	bool *runtime = c_runtime_find(binary);

	placement_init(&check.own, profile, binary, runtime, REFERENCE_OWN);
	placement_init(&check.matched, profile, binary, runtime, REFERENCE_MATCHED);
	judge(&check, options.threshold);
	*cause = check.cause;
	report_layout(table, &check);
	report_match(table, &check);
	report_pages(table, &check.pages);
	report_misplaced(table, check.followed);

	const bool ok = !options.svg || save_map(&check, options.svg, error);

	placement_release(&check.own);
	placement_release(&check.matched);
	placement_release(&check.loose);
	free(runtime);
	return ok;
}
