#include "merge/compatibility.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"

static const struct {
	const char *name, *what;
} keys[COMPARED_KEYS] = {
	[COMPARED_BUILD_ID] = {"buildid", "builds"},
	[COMPARED_ARCHITECTURE] = {"architecture", "builds"},
	[COMPARED_BINARY] = {"binary", "programs"},
	[COMPARED_COSTS] = {"costs", "units"},
	[COMPARED_EDGES] = {"edges", "units"},
	[COMPARED_OFFSETS] = {"offsets", "kinds of offset"},
};

static bool matters(enum compared_key key, const struct meta *meta, bool has_counts)
{
	/* One build may go by several names. */
	if (key == COMPARED_BINARY)
		return !meta_get(meta, "buildid");
	return key == COMPARED_BUILD_ID || key == COMPARED_ARCHITECTURE || has_counts;
}

void compatibility_check(struct compatibility *compatibility, const struct meta *meta,
			 const struct graph *graph, const char *source)
{
	const bool has_counts = graph_has_runs(graph);

	for (enum compared_key key = 0; key < COMPARED_KEYS; key++) {
		struct first_value *first = &compatibility->values[key];
		char *text = !first->disputed && matters(key, meta, has_counts)
				     ? meta_get_string(meta, keys[key].name)
				     : NULL;

		/* Static edges have no count, and so no unit. */
		if (!text || (key == COMPARED_EDGES && equal(text, "static"))) {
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

void compatibility_release(struct compatibility *compatibility)
{
	for (size_t i = 0; i < COMPARED_KEYS; i++) {
		free(compatibility->values[i].text);
		free(compatibility->values[i].source);
	}
	*compatibility = (struct compatibility){0};
}
