#include "import/dot/dot.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "import/callgrind/names.h"
#include "import/dot/dialect.h"

static const struct dialect *const dialects[] = {&gprof2dot_dialect, &pprof_dialect,
						 &sediment_dialect, &plain_dialect};

/* dialect is that of the graphs before this one, or NULL. */
static bool read_graph(struct dot_reader *reader, const struct dot_graph *graph,
		       const struct dialect **dialect)
{
	const struct dialect *const *found = dialects;

	if (!graph->node_count)
		return true;
	reader->graph = graph;
	while ((*found)->recognise && !(*found)->recognise(reader))
		found++;
	if (*dialect && *dialect != *found)
		return fail(reader->error,
			    "%s: its graphs are of different kinds (%s, %s); convert each, and "
			    "use prof-merge",
			    reader->input, (*dialect)->profiler, (*found)->profiler);
	*dialect = *found;
	reader->functions = xreallocarray(reader->functions, graph->node_count, sizeof(uint32_t));
	for (size_t i = 0; i < graph->node_count; i++)
		reader->functions[i] = NONE;
	return (*dialect)->read(reader);
}

/* Returns the graphs' dialect, or NULL on failure. */
static const struct dialect *read_graphs(struct dot_reader *reader, struct input *input)
{
	struct lexer lexer = {.input = input, .error = reader->error};
	const struct dialect *dialect = NULL;
	bool ok = true;

	for (lexer_next(&lexer); ok && lexer.token != TOKEN_END;) {
		struct dot_graph graph = {0};

		ok = dot_parse(&graph, &lexer) && read_graph(reader, &graph, &dialect);
		dot_graph_release(&graph);
	}
	buffer_release(&lexer.text);
	if (ok && !dialect)
		error_set(reader->error, STATUS_BAD_INPUT, "%s: no graph with a node in it",
			  reader->input);
	return ok ? dialect : NULL;
}

bool dot_read(struct profile *profile, struct input *input, const char *binary, struct error *error)
{
	struct name_counts counts = {0};
	struct dot_reader reader = {.counts = &counts, .input = input_name(input), .error = error};
	const struct dialect *dialect = read_graphs(&reader, input);
	bool ok = dialect != NULL;

	if (ok) {
		callgrind_name_below_main(&counts);
		profile_set_origin(profile, dialect->profiler, reader.costs, reader.edges);
		ok = name_counts_convert(
			&counts, (struct naming){reader.input, binary, NULL, dialect->advice},
			profile, error);
	} else {
		input_advise(input, INPUT_DOT, error);
	}
	free(reader.functions);
	label_release(&reader.label);
	name_counts_release(&counts);
	return ok;
}
