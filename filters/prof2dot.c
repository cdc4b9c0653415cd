/* Draw a profile's hot call graph. */
#include "base/output.h"
#include "cli/cli.h"
#include "profile/read.h"
#include "report/subgraph.h"

enum {
	DEFAULT_TOP = 16,
	NAME_WIDTH = 52
};

static const struct cli_option option_table[] = {
	{'n', "top", "N", "draw the N hottest functions (16), and the ways to them"},
	{'f', "function", "NAME", "draw one function, with N callers and N callees"},
	{'a', "all", NULL, "draw every function and edge"},
	{'w', "wide", NULL, "do not shorten names"},
	CLI_OUTPUT_OPTION,
	{0},
};

static const struct cli cli = {
	.name = "prof2dot",
	.usage = "[--top N] [--function NAME | --all] [--wide] [FILE]",
	.summary = "Write the hot call graph of a profile for Graphviz.",
	.options = option_table,
};

struct options {
	const char *function, *input, *output;
	size_t top;
	bool all, wide;
};

static void parse_options(struct options *options, int argc, char **argv)
{
	for (int key; (key = cli_next(&cli, argc, argv)) != -1;) {
		switch (key) {
		case 'n':
			options->top = (size_t)cli_number(&cli, "top", 1, UINT32_MAX);
			break;
		case 'f':
			options->function = optarg;
			break;
		case 'a':
			options->all = true;
			break;
		case 'w':
			options->wide = true;
			break;
		case 'o':
			options->output = optarg;
			break;
		}
	}
	if (options->function && options->all)
		cli_usage_error(&cli, "--function and --all exclude each other");
	options->input = cli_last_operand(&cli, argc, argv);
}

static void draw(const struct hot_functions *hot, const struct options *options,
		 struct error *error)
{
	struct subgraph subgraph;
	struct output output;

	if (options->function) {
		const node_id function = hot_functions_find(hot, options->function, error);

		if (function == NONE)
			return;
		subgraph_around(&subgraph, hot, function, options->top);
	} else if (options->all) {
		subgraph_everything(&subgraph, hot);
	} else {
		subgraph_hottest(&subgraph, hot, options->top);
	}
	if (output_open(&output, options->output, error)) {
		subgraph_write_dot(&subgraph, options->wide ? 0 : NAME_WIDTH, output.stream);
		output_commit(&output, error);
	}
	subgraph_release(&subgraph);
}

int main(int argc, char **argv)
{
	struct options options = {.top = DEFAULT_TOP};
	struct error error = {0};
	struct names names = {0};
	struct profile profile;
	struct hot_functions hot;

	parse_options(&options, argc, argv);
	profile_init(&profile, &names);
	if (profile_load(&profile, options.input, &error)) {
		hot_functions_init(&hot, &profile);
		draw(&hot, &options, &error);
		hot_functions_release(&hot);
	}
	profile_release(&profile);
	names_release(&names);
	return cli_finish(&error);
}
