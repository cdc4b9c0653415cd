/* Show a profile to a person, alone or against another profile or a binary. */
#include "base/output.h"
#include "base/text.h"
#include "binary/debuginfo.h"
#include "cli/cli.h"
#include "profile/read.h"
#include "report/baseline.h"
#include "report/compare.h"
#include "report/layout-check.h"
#include "report/summary.h"

enum {
	DEFAULT_TOP = 15,
	DEFAULT_THRESHOLD = 90,
	DEFAULT_PAGE_SIZE = 4096,
	NAME_WIDTH = 64,
};

enum {
	OPTION_SVG = CLI_LONG_ONLY,
	OPTION_BASELINE,
	OPTION_THRESHOLD,
	OPTION_PAGE_SIZE
};

static const struct cli_option option_table[] = {
	{'f', "function", "NAME", "show one function, its callers and its callees"},
	{'c', "compare", "PROFILE", "show how alike the two profiles are"},
	{'l', "layout", "ELF", "check that the binary is ordered; exit 1 if it is not"},
	{OPTION_BASELINE, "baseline", "ELF",
	 "with --layout: compare pages instead; exit 1 if this one touches fewer"},
	{OPTION_SVG, "svg", "FILE", "with --layout: draw a map of its pages"},
	{OPTION_THRESHOLD, "threshold", "PERCENT", "with --layout: how much must be in order (90)"},
	{OPTION_PAGE_SIZE, "page-size", "BYTES", "with --layout: the size of a page (4096)"},
	{'n', "top", "N", "show at most N functions in a list (15); 0 for all"},
	{'w', "wide", NULL, "do not shorten names"},
	{'j', "json", NULL, "write JSON"},
	CLI_OUTPUT_OPTION,
	{0},
};

static const struct cli cli = {
	.name = "prof-report",
	.usage = "[--function NAME | --compare PROFILE | --layout ELF [--svg FILE | --baseline "
		 "ELF]] "
		 "[--json] [FILE]",
	.summary = "Show what is in a profile, how it differs from another, or whether a binary "
		   "follows it.",
	.options = option_table,
};

struct options {
	int mode;	     /* the key of the option that chose it, or 0 */
	const char *subject; /* that option's argument */
	const char *input, *output, *baseline;
	struct layout_options layout;
};

static void parse_layout_option(struct layout_options *options, int key)
{
	if (key == OPTION_SVG)
		options->svg = optarg;
	else if (key == OPTION_THRESHOLD)
		options->threshold = (unsigned)cli_number(&cli, "threshold", 0, 100);
	else
		options->page_size = cli_number(&cli, "page-size", 16, 1 << 30);
	if (options->page_size & (options->page_size - 1))
		cli_usage_error(&cli, "--page-size takes a power of two, not %s", optarg);
}

static void parse_options(struct options *options, struct table *table, int argc, char **argv)
{
	bool needs_layout = false, checks_order = false, has_baseline = false;

	for (int key; (key = cli_next(&cli, argc, argv)) != -1;) {
		switch (key) {
		case 'c':
		case 'f':
		case 'l':
			if (options->mode)
				cli_usage_error(
					&cli,
					"give only one of --function, --compare and --layout");
			options->mode = key;
			options->subject = optarg;
			break;
		case 'n':
			table->row_limit = (size_t)cli_number(&cli, "top", 0, UINT32_MAX);
			break;
		case 'w':
			table->name_width = 0;
			break;
		case 'j':
			table->as_json = true;
			break;
		case 'o':
			options->output = optarg;
			break;
		case OPTION_BASELINE:
			options->baseline = optarg;
			has_baseline = true;
			break;
		default:
			checks_order |= key != OPTION_PAGE_SIZE;
			parse_layout_option(&options->layout, key);
			needs_layout = true;
		}
	}
	if (needs_layout && options->mode != 'l')
		cli_usage_error(&cli, "--svg, --threshold and --page-size go with --layout");
	if (has_baseline && (options->mode != 'l' || checks_order))
		cli_usage_error(&cli,
				"--baseline goes with --layout, and without --svg or --threshold");
	if (options->layout.svg && output_is_standard(options->layout.svg) &&
	    output_is_standard(options->output))
		cli_usage_error(&cli, "only one of the map and the report can be standard output");
	if (!table->row_limit)
		table->row_limit = SIZE_MAX;
	options->input = cli_last_operand(&cli, argc, argv);
	if (options->mode == 'c' && equal(options->subject, "-") &&
	    (!options->input || equal(options->input, "-")))
		cli_usage_error(&cli, "only one of the two profiles can be standard input");
}

static void check_layout(struct table *table, const struct profile *profile,
			 const struct options *options, struct error *error)
{
	const struct cause *cause;
	struct binary binary;

	if (!binary_open_with_symbols(&binary, options->subject, error))
		return;
	if (layout_check(table, profile, &binary, options->layout, &cause, error) &&
	    table_save(table, options->output, error) && cause)
		error_set(error, STATUS_BAD_INPUT, "%s is not ordered; likely cause: %s",
			  binary.path, cause->explanation);
	binary_release(&binary);
}

static void compare_layouts(struct table *table, const struct profile *profile,
			    const struct options *options, struct error *error)
{
	struct binary binary, baseline;
	bool worse;

	if (!binary_open_with_symbols(&binary, options->subject, error))
		return;
	if (binary_open_with_symbols(&baseline, options->baseline, error)) {
		if (baseline_compare(table, profile, &binary, &baseline, options->layout.page_size,
				     &worse, error) &&
		    table_save(table, options->output, error) && worse)
			error_set(error, STATUS_BAD_INPUT, "%s touches more pages than %s",
				  binary.path, baseline.path);
		binary_release(&baseline);
	}
	binary_release(&binary);
}

static bool compare(struct table *table, const struct hot_functions *hot, const char *path,
		    struct error *error)
{
	struct profile profile;
	struct hot_functions other;

	profile_init(&profile, hot->profile->names);

	const bool ok = profile_load(&profile, path, error);

	if (ok) {
		hot_functions_init(&other, &profile);
		compare_profiles(table, hot, &other);
		hot_functions_release(&other);
	}
	profile_release(&profile);
	return ok;
}

static void show(struct table *table, const struct profile *profile, const struct options *options,
		 struct error *error)
{
	struct hot_functions hot;
	node_id function;

	hot_functions_init(&hot, profile);
	if (!options->mode)
		summary_add_profile(table, &hot);
	else if (options->mode == 'c')
		compare(table, &hot, options->subject, error);
	else if ((function = hot_functions_find(&hot, options->subject, error)) != NONE)
		summary_add_function(table, &hot, function);
	if (!error->status)
		table_save(table, options->output, error);
	hot_functions_release(&hot);
}

int main(int argc, char **argv)
{
	struct options options = {.layout = {DEFAULT_THRESHOLD, DEFAULT_PAGE_SIZE, NULL}};
	struct table table = {.name_width = NAME_WIDTH, .row_limit = DEFAULT_TOP};
	struct error error = {0};
	struct names names = {0};
	struct profile profile;

	parse_options(&options, &table, argc, argv);
	profile_init(&profile, &names);
	if (profile_load(&profile, options.input, &error)) {
		if (options.baseline)
			compare_layouts(&table, &profile, &options, &error);
		else if (options.mode == 'l')
			check_layout(&table, &profile, &options, &error);
		else
			show(&table, &profile, &options, &error);
	}
	table_release(&table);
	profile_release(&profile);
	names_release(&names);
	return cli_finish(&error);
}
