#include "report/layout-check.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/output.h"
#include "base/text.h"
#include "report/c-runtime.h"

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
	struct placement *loose = &check->loose;

	placement_release(loose);
	placement_init(loose, check->profile, check->binary, check->runtime,
		       reference | REFERENCE_ANY_RELEASE);
	return !diagnosis_of_layout(loose, check->binary, expected, threshold);
}

void layout_check_init(struct layout_check *check, const struct profile *profile,
		       const struct binary *binary, unsigned threshold, uint64_t page_size)
{
	*check = (struct layout_check){
		.profile = profile,
		.binary = binary,
		.runtime = c_runtime_find(binary),
		.pages = {binary, &check->matched, page_size},
	};
	placement_init(&check->own, profile, binary, check->runtime, REFERENCE_OWN);
	placement_init(&check->matched, profile, binary, check->runtime, REFERENCE_MATCHED);

	const size_t expected = placement_judged(&check->own) + check->own.counts[PLACEMENT_ABSENT];
	const struct cause *own = diagnosis_of_layout(&check->own, binary, expected, threshold);
	const struct cause *matched =
		diagnosis_of_layout(&check->matched, binary, expected, threshold);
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

void layout_check_release(struct layout_check *check)
{
	placement_release(&check->own);
	placement_release(&check->matched);
	placement_release(&check->loose);
	free(check->runtime);
}

static struct value same_build(const struct layout_check *check)
{
	char *profiled = meta_get_string(&check->profile->meta, "buildid");
	const char *linked = check->binary->build_id;
	const struct value same = profiled && linked ? AS_FLAG(equal(profiled, linked)) : UNKNOWN;

	free(profiled);
	return same;
}

static void report_match(struct table *table, const struct layout_check *check)
{
	const struct placement *own = &check->own, *matched = &check->matched;
	double cost = 0, found = 0;

	for (size_t place = 0; place < own->order.count; place++) {
		const double more =
			(double)own->order.graph.nodes[own->order.functions[place]].cost;

		cost += more;
		found += own->statuses[place] == PLACEMENT_ABSENT ? 0 : more;
	}
	table_begin_facts(table, "match", "Match");
	table_add_fact(table, "binary", "binary", as_text(base_name(check->binary->path)));
	table_add_fact(table, "profiled", "profile of",
		       as_json(meta_get(&check->profile->meta, "binary")));
	table_add_fact(table, "same_build", "same build-id", same_build(check));
	table_add_fact(table, "functions", "functions found by name",
		       AS_PART(own->order.count - own->counts[PLACEMENT_ABSENT], own->order.count));
	table_add_fact(table, "cost_share", "their share of cost", as_share(found, cost));
	table_add_fact(table, "matched", "with renamed and new ones",
		       AS_COUNT(matched->order.count - matched->counts[PLACEMENT_ABSENT]));
}

static void report_pages(struct table *table, const struct pages *pages)
{
	static const struct heading columns[] = {
		{"runs", "needed by"}, {"bytes", "code"},  {"touched", "touched"},
		{"fewest", "fewest"},  {"ratio", "ratio"}, {0},
	};
	static const char *const words[NEED_NO_RUN] = {"every run", "half or more", "any run"};

	table_begin_rows(table, "pages", "Pages touched, against the fewest possible", columns);
	if (!pages_footprint(pages, NEED_ANY_RUN).bytes)
		return;
	for (enum need need = 0; need < NEED_NO_RUN; need++) {
		const struct footprint used = pages_footprint(pages, need);

		table_add_row(table, (struct value[]){
					     as_text(words[need]),
					     AS_BYTES(used.bytes),
					     AS_COUNT(used.touched),
					     AS_COUNT(used.fewest),
					     as_ratio((double)used.touched, (double)used.fewest),
				     });
	}
}

static void report_misplaced(struct table *table, const struct placement *placement)
{
	static const struct heading columns[] = {{"place", "place"}, {"function", "function"}, {0}};
	/* If hardly any function is in order, a list of the misplaced ones does not help. */
	const bool significant =
		placement->counts[PLACEMENT_IN_ORDER] * 3 >= placement_judged(placement);

	table_begin_rows(table, "astray", "First functions out of place", columns);
	for (size_t place = 0, rows = 0;
	     significant && place < placement->order.count && rows < table->row_limit; place++) {
		if (placement->statuses[place] != PLACEMENT_MISPLACED)
			continue;
		table_add_row(table,
			      (struct value[]){AS_COUNT(place + 1),
					       AS_FUNCTION(order_name(&placement->order, place))});
		rows++;
	}
}

void layout_check_report(struct table *table, const struct layout_check *check)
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
		table_add_fact(table, "cause", NULL, as_text(cause ? cause->key : NULL));
	table_add_fact(table, "explanation", "likely cause",
		       as_text(cause ? cause->explanation : NULL));
	table_add_fact(table, "remedy", "remedy", as_text(cause ? cause->remedy : NULL));
	table_add_fact(table, "pages", "pages of code",
		       AS_COUNT(pages_footprint(&check->pages, NEED_NO_RUN).touched));
	table_add_fact(table, "page_size", "page size", AS_BYTES(check->pages.size));
	report_match(table, check);
	report_pages(table, &check->pages);
	report_misplaced(table, placement);
}

bool layout_check_save_map(const struct layout_check *check, const char *path, struct error *error)
{
	struct output output;

	if (!output_open(&output, path, error))
		return false;

	char *title = xasprintf("%s: %s", base_name(check->binary->path),
				check->cause ? "not ordered" : "ordered");

	pages_draw(&check->pages, title, output.stream);
	free(title);
	return output_commit(&output, error);
}
