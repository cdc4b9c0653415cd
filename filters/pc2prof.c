/* Raw addresses from an embedded target to a profile. */
#include "base/output.h"
#include "base/text.h"
#include "cli/cli.h"
#include "import/pc/dump.h"
#include "profile/write.h"

enum {
	OPTION_RAW = CLI_LONG_ONLY,
	OPTION_ENDIAN,
	OPTION_PAIRS,
	OPTION_RETURNS,
	OPTION_THUMB,
	OPTION_OFFSET,
	OPTION_REPORT,
	OPTION_NO_LINES,
};

static const struct cli_option option_table[] = {
	{OPTION_RAW, "raw", "WIDTH", "read binary words of WIDTH bytes, not hex text"},
	{OPTION_ENDIAN, "endian", "ORDER", "the words are little or big endian"},
	{OPTION_PAIRS, "pairs", NULL, "read pairs of caller and callee"},
	{OPTION_RETURNS, "returns", NULL, "the same, where the callers are return addresses"},
	{OPTION_THUMB, "thumb", NULL, "ignore bit 0 of addresses, as for an ARM ELF file"},
	{OPTION_OFFSET, "offset", "N", "the code ran N bytes above where it was linked"},
	{OPTION_REPORT, "report", NULL, "print percentages instead of a profile"},
	{OPTION_NO_LINES, "no-lines", NULL, "do not look up source lines and inlined frames"},
	CLI_OUTPUT_OPTION,
	{0},
};

static const struct cli cli = {
	.name = "pc2prof",
	.usage = "[--raw WIDTH] [--pairs] [--offset N] [--report] BINARY-OR-TABLE [FILE]",
	.summary = "Convert a dump of sampled or traced addresses.",
	.options = option_table,
};

struct options {
	struct dump_format format;
	const char *functions, *input, *output;
	bool report;
};

static uint64_t parse_offset(void)
{
	const bool negative = *optarg == '-';

	optarg += negative;

	const uint64_t distance = cli_number(&cli, "offset", 0, UINT64_MAX);

	return negative ? -distance : distance;
}

static void take_option(int key, struct options *options, struct trace *trace)
{
	switch (key) {
	case OPTION_RAW:
		options->format.width = (size_t)cli_number(&cli, "raw", 1, 8);
		break;
	case OPTION_ENDIAN:
		if (!equal(optarg, "little") && !equal(optarg, "big"))
			cli_usage_error(&cli, "--endian takes little or big, not '%s'", optarg);
		options->format.order = equal(optarg, "big") ? ORDER_BIG : ORDER_LITTLE;
		break;
	case OPTION_RETURNS:
		options->format.pairs = options->format.returns = true;
		break;
	case OPTION_PAIRS:
		options->format.pairs = true;
		break;
	case OPTION_THUMB:
		trace->thumb = true;
		break;
	case OPTION_OFFSET:
		trace->offset = parse_offset();
		options->format.offset_known = true;
		break;
	case OPTION_REPORT:
		options->report = true;
		trace->lines = false;
		break;
	case OPTION_NO_LINES:
		trace->lines = false;
		break;
	case 'o':
		options->output = optarg;
		break;
	}
}

static void parse_options(struct options *options, struct trace *trace, int argc, char **argv)
{
	for (int key; (key = cli_next(&cli, argc, argv)) != -1;)
		take_option(key, options, trace);
	if (options->format.order != ORDER_OF_BINARY && !options->format.width)
		cli_usage_error(&cli, "--endian goes with --raw");
	if (optind == argc)
		cli_usage_error(&cli, "name the ELF file, or a table of its functions");
	options->functions = argv[optind++];
	options->input = cli_last_operand(&cli, argc, argv);
	if (equal(options->functions, "-") && (!options->input || equal(options->input, "-")))
		cli_usage_error(&cli, "the table and the dump cannot both be standard input");
}

static void write_report(const struct trace *trace, const char *path, struct error *error)
{
	struct output output;

	if (output_open(&output, path, error)) {
		trace_report(trace, output.stream);
		output_commit(&output, error);
	}
}

static void write_profile(const struct trace *trace, const char *name, const char *path,
			  struct error *error)
{
	struct names names = {0};
	struct profile profile;

	profile_init(&profile, &names);
	trace_to_profile(trace, name, &profile);
	profile_save(&profile, path, error);
	profile_release(&profile);
	names_release(&names);
}

int main(int argc, char **argv)
{
	struct options options = {0};
	struct trace trace = {.lines = true};
	struct error error = {0};
	struct input *input = NULL;

	parse_options(&options, &trace, argc, argv);
	if (trace_load_functions(&trace, options.functions, &error) &&
	    (input = input_open(options.input, &error)) &&
	    dump_read(&trace, input, options.format, &error)) {
		if (options.report)
			write_report(&trace, options.output, &error);
		else
			write_profile(&trace, input_name(input), options.output, &error);
	}
	input_close(input);
	trace_release(&trace);
	return cli_finish(&error);
}
