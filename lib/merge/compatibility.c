#include "merge/compatibility.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"

static const struct {
	const char *name, *what;
} keys[AGREED_KEYS] = {
	[AGREED_BUILD_ID] = {"buildid", "builds"},
	[AGREED_ARCHITECTURE] = {"architecture", "builds"},
	[AGREED_BINARY] = {"binary", "programs"},
	[AGREED_COSTS] = {"costs", "units"},
	[AGREED_EDGES] = {"edges", "units"},
	[AGREED_OFFSETS] = {"offsets", "kinds of offset"},
};

static bool matters(enum agreed_key key, const struct meta *meta, bool has_counts)
{
	/* One build may go by several names. */
	if (key == AGREED_BINARY)
		return !meta_get(meta, "buildid");
	return key == AGREED_BUILD_ID || key == AGREED_ARCHITECTURE || has_counts;
}

void agreement_check(struct agreement *agreement, const struct meta *meta,
		     const struct graph *graph, const char *source)
{
	const bool has_counts = graph_has_runs(graph);

	for (enum agreed_key key = 0; key < AGREED_KEYS; key++) {
		struct first_value *first = &agreement->values[key];
		char *text = !first->disputed && matters(key, meta, has_counts)
				     ? meta_get_string(meta, keys[key].name)
				     : NULL;

		/* Static edges have no count, and so no unit. */
		if (!text || (key == AGREED_EDGES && equal(text, "static"))) {
			free(text);
			continue;
		}
		if (!first->text)
			*first = (struct first_value){xstrdup(text), xstrdup(source), false};
		first->disputed = !equal(text, first->text);
		if (first->disputed)
			diag_warn("%s: %s is '%.80s', but '%.80s' in %s: the sum mixes %s; "
				  "merge without --sum",
				  source, keys[key].name, text, first->text, first->source,
				  keys[key].what);
		free(text);
	}
}

void agreement_release(struct agreement *agreement)
{
	for (size_t i = 0; i < AGREED_KEYS; i++) {
		free(agreement->values[i].text);
		free(agreement->values[i].source);
	}
	*agreement = (struct agreement){0};
}
