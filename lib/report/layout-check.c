#include "report/layout-check.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/output.h"
#include "base/text.h"
#include "report/c-runtime.h"

static bool is_closer(const struct placement *a, const struct placement *b)
{
	return (uint64_t)a->counts[FATE_IN_ORDER] * placement_judged(b) >
	       (uint64_t)b->counts[FATE_IN_ORDER] * placement_judged(a);
}

/* Releases differ in how they arrange the functions that they gather. */
static bool passes_loosely(struct verdict *verdict, enum standard standard, size_t expected,
			   unsigned threshold)
{
	struct placement *loose = &verdict->loose;

	placement_release(loose);
	placement_init(loose, verdict->profile, verdict->binary, verdict->runtime,
		       standard | STANDARD_ANY_RELEASE);
	return !cause_of_disorder(loose, verdict->binary, expected, threshold);
}

void verdict_init(struct verdict *verdict, const struct profile *profile,
		  const struct binary *binary, unsigned threshold, uint64_t page_size)
{
	*verdict = (struct verdict){
		.profile = profile,
		.binary = binary,
		.runtime = runtime_find(binary),
		.pages = {binary, &verdict->matched, page_size},
	};
	placement_init(&verdict->own, profile, binary, verdict->runtime, STANDARD_OWN);
	placement_init(&verdict->matched, profile, binary, verdict->runtime, STANDARD_MATCHED);

	const size_t expected = placement_judged(&verdict->own) + verdict->own.counts[FATE_ABSENT];
	const struct cause *own = cause_of_disorder(&verdict->own, binary, expected, threshold);
	const struct cause *matched =
		cause_of_disorder(&verdict->matched, binary, expected, threshold);
	const bool is_matched =
		!own != !matched ? !matched : !is_closer(&verdict->own, &verdict->matched);

	verdict->followed = is_matched ? &verdict->matched : &verdict->own;
	verdict->cause = is_matched ? matched : own;
	if (verdict->cause && (verdict->own.gathered || verdict->matched.gathered) &&
	    (passes_loosely(verdict, STANDARD_MATCHED, expected, threshold) ||
	     passes_loosely(verdict, STANDARD_OWN, expected, threshold))) {
		verdict->followed = &verdict->loose;
		verdict->cause = NULL;
	}
}

void verdict_release(struct verdict *verdict)
{
	placement_release(&verdict->own);
	placement_release(&verdict->matched);
	placement_release(&verdict->loose);
	free(verdict->runtime);
}

static struct value same_build(const struct verdict *verdict)
{
	char *profiled = meta_get_string(&verdict->profile->meta, "buildid");
	const char *linked = verdict->binary->build_id;
	const struct value same = profiled && linked ? AS_FLAG(equal(profiled, linked)) : UNKNOWN;

	free(profiled);
	return same;
}

static void report_match(struct sheet *sheet, const struct verdict *verdict)
{
	const struct placement *own = &verdict->own, *matched = &verdict->matched;
	double cost = 0, found = 0;

	for (size_t place = 0; place < own->order.count; place++) {
		const double more =
			(double)own->order.graph.nodes[own->order.functions[place]].cost;

		cost += more;
		found += own->fates[place] == FATE_ABSENT ? 0 : more;
	}
	sheet_facts(sheet, "match", "Match");
	sheet_fact(sheet, "binary", "binary", as_text(base_name(verdict->binary->path)));
	sheet_fact(sheet, "profiled", "profile of",
		   as_json(meta_get(&verdict->profile->meta, "binary")));
	sheet_fact(sheet, "same_build", "same build-id", same_build(verdict));
	sheet_fact(sheet, "functions", "functions found by name",
		   AS_PART(own->order.count - own->counts[FATE_ABSENT], own->order.count));
	sheet_fact(sheet, "cost_share", "their share of cost", as_share(found, cost));
	sheet_fact(sheet, "matched", "with renamed and new ones",
		   AS_COUNT(matched->order.count - matched->counts[FATE_ABSENT]));
}

static void report_pages(struct sheet *sheet, const struct pages *pages)
{
	static const struct heading columns[] = {
		{"runs", "needed by"}, {"bytes", "code"},  {"touched", "touched"},
		{"fewest", "fewest"},  {"ratio", "ratio"}, {0},
	};
	static const char *const words[NEEDS] = {"every run", "half or more", "any run"};

	sheet_table(sheet, "pages", "Pages touched, against the fewest possible", columns);
	if (!pages_footprint(pages, NEED_ANY_RUN).bytes)
		return;
	for (enum need need = 0; need < NEEDS; need++) {
		const struct footprint used = pages_footprint(pages, need);

		sheet_row(sheet, (struct value[]){
					 as_text(words[need]),
					 AS_BYTES(used.bytes),
					 AS_COUNT(used.touched),
					 AS_COUNT(used.fewest),
					 as_ratio((double)used.touched, (double)used.fewest),
				 });
	}
}

static void report_astray(struct sheet *sheet, const struct placement *placement)
{
	static const struct heading columns[] = {{"place", "place"}, {"function", "function"}, {0}};
	/* When nothing moved, a list of what did not says nothing. */
	const bool telling = placement->counts[FATE_IN_ORDER] * 3 >= placement_judged(placement);

	sheet_table(sheet, "astray", "First functions out of place", columns);
	for (size_t place = 0, rows = 0;
	     telling && place < placement->order.count && rows < sheet->row_limit; place++) {
		if (placement->fates[place] != FATE_ASTRAY)
			continue;
		sheet_row(sheet,
			  (struct value[]){AS_COUNT(place + 1),
					   AS_FUNCTION(order_name(&placement->order, place))});
		rows++;
	}
}

void report_verdict(struct sheet *sheet, const struct verdict *verdict)
{
	const struct placement *placement = verdict->followed;
	const struct cause *cause = verdict->cause;

	sheet_facts(sheet, "layout", "Layout");
	sheet_fact(sheet, "ordered", "ordered", AS_FLAG(!cause));
	sheet_fact(sheet, "in_order", "functions in order",
		   AS_PART(placement->counts[FATE_IN_ORDER], placement_judged(placement)));
	if (placement == &verdict->loose)
		sheet_fact(sheet, "exact", "as this release would", AS_FLAG(false));
	sheet_fact(sheet, "not_judged", "not judged", AS_COUNT(placement->counts[FATE_EXCUSED]));
	if (sheet->as_json || placement->counts[FATE_GUESSED])
		sheet_fact(sheet, "guessed", "new ones, placed by guess",
			   AS_COUNT(placement->counts[FATE_GUESSED]));
	if (sheet->as_json)
		sheet_fact(sheet, "cause", NULL, as_text(cause ? cause->key : NULL));
	sheet_fact(sheet, "explanation", "likely cause",
		   as_text(cause ? cause->explanation : NULL));
	sheet_fact(sheet, "remedy", "remedy", as_text(cause ? cause->remedy : NULL));
	sheet_fact(sheet, "pages", "pages of code",
		   AS_COUNT(pages_footprint(&verdict->pages, NEEDS).touched));
	sheet_fact(sheet, "page_size", "page size", AS_BYTES(verdict->pages.size));
	report_match(sheet, verdict);
	report_pages(sheet, &verdict->pages);
	report_astray(sheet, placement);
}

bool verdict_save_map(const struct verdict *verdict, const char *path, struct error *error)
{
	struct output output;

	if (!output_open(&output, path, error))
		return false;

	char *title = xasprintf("%s: %s", base_name(verdict->binary->path),
				verdict->cause ? "not ordered" : "ordered");

	pages_draw(&verdict->pages, title, output.stream);
	free(title);
	return output_commit(&output, error);
}
