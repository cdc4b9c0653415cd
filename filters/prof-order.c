/* Turn a profile into a function order for a linker. */
#include "base/output.h"
#include "binary/debuginfo.h"
#include "cli/cli.h"
#include "order/linker-formats.h"
#include "profile/read.h"

static const struct cli_option option_table[] = {
	{'f', "format", "F", "symbols, ld, ld-script, old-ld-script, gold, lld-graph or lld-ltext"},
	{'b', "binary", "ELF", "order this build, which may differ from the profiled one"},
	CLI_OUTPUT_OPTION,
	{0},
};

static const struct cli cli = {
	.name = "prof-order",
	.usage = "[--format F] [--binary ELF] [-o FILE] [FILE]",
	.summary = "Turn a profile into a function order for a linker.",
	.options = option_table,
};

struct options {
	enum order_format format;
	const char *binary, *input, *output;
};

static void parse_options(struct options *options, int argc, char **argv)
{
	for (int key; (key = cli_next(&cli, argc, argv)) != -1;) {
		switch (key) {
		case 'f':
			if (!order_format_parse(optarg, &options->format))
				cli_usage_error(&cli, "--format is %s, not '%s'",
						option_table[0].help, optarg);
			break;
		case 'b':
			options->binary = optarg;
			break;
		case 'o':
			options->output = optarg;
			break;
		}
	}
	options->input = cli_last_operand(&cli, argc, argv);
}

static bool save(const struct order *order, const struct options *options, struct error *error)
{
	static const char unsafe[] = "white space or one of \"\\*?[#; if they are demangled, "
				     "convert again with --binary";
	const char *input = options->input ? options->input : "standard input";
	struct output output;

	if (!order->count && order->unsafe)
		return fail(error, "%s: no function to order: all %zu names have %s", input,
			    order->unsafe, unsafe);
	if (!order->count)
		return fail(error, "%s: none of its functions is in %s", input,
			    options->binary ? options->binary : "use");
	if (order->unsafe)
		diag_warn("%s: left out %zu of %zu names, which have %s", input, order->unsafe,
			  order->unsafe + order->count, unsafe);
	if (!output_open(&output, options->output, error))
		return false;
	order_write(order, options->format, output.stream);
	return output_commit(&output, error);
}

int main(int argc, char **argv)
{
	struct options options = {0};
	struct binary build = {0};
	struct error error = {0};
	struct names names = {0};
	struct profile profile;

	parse_options(&options, argc, argv);
	profile_init(&profile, &names);
	if (profile_load(&profile, options.input, &error) &&
	    (!options.binary || binary_open_with_symbols(&build, options.binary, &error))) {
		struct order order;

		order_init(&order, &profile, options.binary ? &build : NULL);
		save(&order, &options, &error);
		order_release(&order);
	}
	binary_release(&build);
	profile_release(&profile);
	names_release(&names);
	return cli_finish(&error);
}
