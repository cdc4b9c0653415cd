#include "report/baseline.h"

#include <stdlib.h>

#include "base/text.h"
#include "report/c-runtime.h"
#include "report/pages.h"

/* A difference counts if it is above both. Where the code begins in its page is worth one. */
enum {
	NEGLIGIBLE_PERCENT = 2,
	NEGLIGIBLE_PAGES = 1,
};

enum verdict {
	VERDICT_SAME,
	VERDICT_BETTER,
	VERDICT_WORSE,
};

static const char *const verdict_words[] = {"no difference", "better", "worse"};

/* False if the binary is another program's, or has lost most of its symbols. */
static bool measure(struct footprint *footprints, const struct profile *profile,
		    const struct binary *binary, uint64_t page_size, struct error *error)
{
	bool *runtime = c_runtime_find(binary);
	struct placement placement;
	struct graph graph;
	size_t ran = 0, found = 0;

	placement_init(&placement, profile, binary, runtime, REFERENCE_MATCHED);
	for (enum need need = 0; need < NEED_NO_RUN; need++)
		footprints[need] = pages_footprint(&(struct pages){&placement, page_size}, need);
	for (size_t i = 0; i < binary->function_count; i++)
		found += placement.nodes[i] != NONE && !runtime[i] &&
			 placement.order.graph.nodes[placement.nodes[i]].facts.ran;
	graph_init(&graph, profile);
	for (size_t i = 0; i < graph.node_count; i++)
		ran += graph.nodes[i].facts.ran && !graph.nodes[i].facts.inlined;
	graph_release(&graph);
	placement_release(&placement);
	free(runtime);
	if (!ran)
		return fail(error, "no function ran in the profile, so it cannot judge a layout");
	return found * 10 >= ran ||
	       fail(error,
		    "%s has only %zu of the %zu functions that ran; is it stripped, or another "
		    "program?",
		    binary->path, found, ran);
}

static bool clearly_more(uint64_t pages, uint64_t than)
{
	return pages > than + NEGLIGIBLE_PAGES && pages - than > than * NEGLIGIBLE_PERCENT / 100;
}

static enum verdict verdict_on(uint64_t touched, uint64_t baseline)
{
	if (clearly_more(touched, baseline))
		return VERDICT_WORSE;
	return clearly_more(baseline, touched) ? VERDICT_BETTER : VERDICT_SAME;
}

bool baseline_compare(struct table *table, const struct profile *profile,
		      const struct binary *binary, const struct binary *baseline,
		      uint64_t page_size, bool *worse, struct error *error)
{
	struct footprint new[NEED_NO_RUN], old[NEED_NO_RUN];
	enum verdict overall = VERDICT_SAME;

	if (!measure(new, profile, binary, page_size, error) ||
	    !measure(old, profile, baseline, page_size, error))
		return false;
	table_begin_rows(table, "pages", "Pages touched, against the baseline");
	for (enum need need = 0; need < NEED_NO_RUN; need++) {
		const enum verdict verdict = verdict_on(new[need].touched, old[need].touched);

		table_begin_row(table);
		table_add_fact(table, "runs", "needed by", AS_TEXT(need_words(need)));
		table_add_fact(table, "baseline", "baseline", AS_COUNT(old[need].touched));
		table_add_fact(table, "touched", "touched", AS_COUNT(new[need].touched));
		table_add_fact(table, "fewest", "fewest", AS_COUNT(new[need].fewest));
		table_add_fact(table, "change", "of baseline",
			       AS_RATIO(new[need].touched, old[need].touched));
		table_add_fact(table, "verdict", "verdict", AS_TEXT(verdict_words[verdict]));
		overall = verdict > overall ? verdict : overall;
	}
	table_begin_facts(table, "prediction", "Prediction");
	table_add_fact(table, "binary", "binary", AS_TEXT(binary->path));
	table_add_fact(table, "baseline", "baseline", AS_TEXT(baseline->path));
	table_add_fact(table, "page_size", "page size", AS_BYTES(page_size));
	table_add_fact(table, "verdict", "verdict", AS_TEXT(verdict_words[overall]));
	table_add_fact(
		table, "caution", "caution",
		AS_TEXT("a profile flatters a binary that it ordered; use one that had no part"));
	*worse = overall == VERDICT_WORSE;
	return true;
}
