#include "import/dot/dot.h"

#include <limits.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "import/callgrind/names.h"
#include "import/common/name-lookup.h"
#include "import/dot/dialect.h"
#include "profile/evidence.h"

static const struct dialect *const dialects[] = {&gprof2dot_dialect, &pprof_dialect,
						 &sediment_dialect, &plain_dialect};

static void decode(struct buffer *text, const char *escaped)
{
	buffer_reset(text);
	for (const char *at = escaped; *at;) {
		const size_t plain = strcspn(at, "\\");

		buffer_add(text, at, plain);
		at += plain;
		if (*at && *++at) {
			buffer_add(text, strchr("nlr", *at) ? "\n" : at, 1);
			at++;
		}
	}
}

const struct label *dot_reader_label(struct dot_reader *reader,
				     const struct dot_attributes *attributes,
				     enum dot_attribute which)
{
	struct label *label = &reader->label;

	decode(&label->text, dot_text(reader->graph, attributes->values[which]));
	label->count = 0;
	for (char *rest = label->text.text; rest;) {
		GROW(label->lines, label->capacity, label->count + 1);
		label->lines[label->count] = skip_blanks(strsep(&rest, "\n"));
		label->count += *label->lines[label->count] != '\0';
	}
	return label;
}

struct name_counts_function *dot_reader_add_function(struct dot_reader *reader, size_t node,
						     const char *module, const char *name,
						     size_t length)
{
	struct name_counts *counts = reader->counts;
	const char *path = module && *module ? module : UNKNOWN_MODULE;
	const uint32_t function = name_counts_function(
		counts, names_intern(&counts->modules, path, strnlen(path, PATH_MAX)),
		names_intern(&counts->names, name, name_length_without_offset(name, length)));

	reader->functions[node] = function;
	counts->functions[function].ran = true;
	return &counts->functions[function];
}

void dot_reader_add_call(struct dot_reader *reader, const struct dot_edge *edge, uint64_t count)
{
	const uint32_t caller = reader->functions[edge->from];
	const uint32_t callee = reader->functions[edge->to];

	if (caller != NONE && callee != NONE)
		map_add(&reader->counts->calls, caller, callee, count ? count : 1);
}

bool id_is_numbered(const char *id, const char *prefix)
{
	const char *digits = after_prefix(id, prefix);

	return digits && *digits && !digits[strspn(digits, "0123456789")];
}

static bool read_graph(struct dot_reader *reader, const struct dot_graph *graph)
{
	const struct dialect *const *found = dialects;

	if (!graph->node_count)
		return true;
	reader->graph = graph;
	while ((*found)->recognise && !(*found)->recognise(reader))
		found++;
	if (reader->dialect && reader->dialect != *found)
		return fail(reader->error,
			    "%s: its graphs are of different kinds (%s, %s); convert each, and "
			    "use prof-merge",
			    reader->input, reader->dialect->profiler, (*found)->profiler);
	reader->dialect = *found;
	reader->functions = xreallocarray(reader->functions, graph->node_count, sizeof(uint32_t));
	for (size_t i = 0; i < graph->node_count; i++)
		reader->functions[i] = NONE;
	return reader->dialect->read(reader);
}

static bool read_graphs(struct dot_reader *reader, struct input *input)
{
	struct lexer lexer = {.input = input, .error = reader->error};
	bool ok = true;

	for (lexer_next(&lexer); ok && lexer.token != TOKEN_END;) {
		struct dot_graph graph = {0};

		ok = dot_parse(&graph, &lexer) && read_graph(reader, &graph);
		dot_graph_release(&graph);
	}
	buffer_release(&lexer.text);
	return ok && (reader->dialect ||
		      fail(reader->error, "%s: no graph with a node in it", reader->input));
}

bool dot_read(struct profile *profile, struct input *input, const char *binary, struct error *error)
{
	struct name_counts counts = {0};
	struct dot_reader reader = {.counts = &counts, .input = input_name(input), .error = error};
	bool ok = read_graphs(&reader, input);

	if (ok) {
		callgrind_name_below_main(&counts);
		profile_set_origin(profile, reader.dialect->profiler, reader.costs, reader.edges);
		ok = name_counts_convert(
			&counts,
			(struct naming){reader.input, binary, NULL, reader.dialect->advice},
			profile, error);
		profile_estimate_samples(profile);
	} else {
		input_advise(input, INPUT_DOT, error);
	}
	free(reader.functions);
	free(reader.label.lines);
	buffer_release(&reader.label.text);
	name_counts_release(&counts);
	return ok;
}
