#include "import/dot/dot.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "import/callgrind/names.h"
#include "import/dot/dialect.h"

static const struct dialect *const dialects[] = {&gprof2dot_dialect, &pprof_dialect,
						 &sediment_dialect, &plain_dialect};

/* dialect is that of the graphs before this one, or NULL. */
static bool read_graph(struct reading *reading, const struct dot_graph *graph,
		       const struct dialect **dialect)
{
	const struct dialect *const *found = dialects;

	if (!graph->node_count)
		return true;
	reading->graph = graph;
	while (!(*found)->recognise(reading))
		found++;
	if (*dialect && *dialect != *found)
		return fail(reading->error,
			    "%s: its graphs are of different kinds (%s, %s); convert each, and "
			    "use prof-merge",
			    reading->input, (*dialect)->profiler, (*found)->profiler);
	*dialect = *found;
	reading->functions = xreallocarray(reading->functions, graph->node_count, sizeof(uint32_t));
	for (size_t i = 0; i < graph->node_count; i++)
		reading->functions[i] = NONE;
	return (*dialect)->read(reading);
}

/* Returns their dialect. */
static const struct dialect *read_graphs(struct reading *reading, struct input *input)
{
	struct lexer lexer = {.input = input, .error = reading->error};
	const struct dialect *dialect = NULL;
	bool ok = true;

	for (lexer_next(&lexer); ok && lexer.token != TOKEN_END;) {
		struct dot_graph graph = {0};

		ok = dot_parse(&graph, &lexer) && read_graph(reading, &graph, &dialect);
		dot_graph_release(&graph);
	}
	buffer_release(&lexer.text);
	if (ok && !dialect)
		error_set(reading->error, STATUS_BAD_INPUT, "%s: no graph with a node in it",
			  reading->input);
	return ok ? dialect : NULL;
}

bool dot_read(struct profile *profile, struct input *input, const char *binary, struct error *error)
{
	struct name_counts counts = {0};
	struct reading reading = {.counts = &counts, .input = input_name(input), .error = error};
	const struct dialect *dialect = read_graphs(&reading, input);
	bool ok = dialect != NULL;

	if (ok) {
		callgrind_name_below_main(&counts);
		name_counts_close(&counts);
		profile_set_origin(profile, dialect->profiler, reading.costs, reading.edges);
		ok = name_counts_convert(
			&counts, (struct naming){reading.input, binary, NULL, dialect->advice},
			profile, error);
	} else {
		input_advise(input, INPUT_DOT, error);
	}
	free(reading.functions);
	label_release(&reading.label);
	name_counts_release(&counts);
	return ok;
}
