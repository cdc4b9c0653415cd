/* Convert the output of valgrind's callgrind. */
#include "cli/cli.h"
#include "import/callgrind/callgrind.h"
#include "profile/write.h"

enum {
	OPTION_NO_LINES = CLI_LONG_ONLY,
	OPTION_COUNTS
};

static const struct cli_option option_table[] = {
	{'b', "binary", "NAME", "choose the binary; its path also gives symbols and sizes"},
	{'e', "event", "NAME", "take this event as the cost, instead of the first"},
	{'l', "list", NULL, "list the binaries with their shares"},
	{'d', "directory", "DIR", "write a profile for each binary into DIR"},
	{OPTION_NO_LINES, "no-lines", NULL, "leave out source lines and inlined frames"},
	{OPTION_COUNTS, "counts", NULL, "give each line how often it ran, for a compiler"},
	CLI_OUTPUT_OPTION,
	{0},
};

static const struct cli cli = {
	.name = "callgrind2prof",
	.usage = "[--binary NAME | --list | --directory DIR] [--event NAME] [FILE]",
	.summary = "Make a profile from callgrind's output.",
	.options = option_table,
};

struct options {
	const char *binary, *event, *directory, *input, *output;
	bool list, no_lines, counts;
};

static void parse_options(struct options *options, int argc, char **argv)
{
	for (int key; (key = cli_next(&cli, argc, argv)) != -1;) {
		switch (key) {
		case 'b':
			options->binary = optarg;
			break;
		case 'e':
			options->event = optarg;
			break;
		case 'l':
			options->list = true;
			break;
		case 'd':
			options->directory = optarg;
			break;
		case OPTION_NO_LINES:
			options->no_lines = true;
			break;
		case OPTION_COUNTS:
			options->counts = true;
			break;
		case 'o':
			options->output = optarg;
			break;
		}
	}
	if (!!options->binary + options->list + !!options->directory > 1)
		cli_usage_error(&cli, "--binary, --list and --directory exclude each other");
	if (options->directory && options->output)
		cli_usage_error(&cli, "--directory and --output exclude each other");
	if (options->counts && (options->no_lines || options->event))
		cli_usage_error(&cli, "--counts excludes --no-lines and --event");
	options->input = cli_last_operand(&cli, argc, argv);
}

static void save(struct callgrind *run, const struct options *options, struct error *error)
{
	struct names names = {0};
	struct profile profile;

	profile_init(&profile, &names);
	if (callgrind_to_profile(run, options->binary, &profile, error))
		profile_save(&profile, options->output, error);
	profile_release(&profile);
	names_release(&names);
}

int main(int argc, char **argv)
{
	struct options options = {0};
	struct error error = {0};

	parse_options(&options, argc, argv);

	struct input *input = input_open(options.input, &error);
	struct callgrind run = {
		.wanted_event = options.event,
		.wants_addresses = options.binary || options.directory || options.counts,
		.no_lines = options.no_lines,
		.wants_counts = options.counts,
	};

	if (input && callgrind_read(&run, input, &error)) {
		if (options.list)
			modules_list(run.counts.shares, run.counts.share_count, options.output,
				     &error);
		else if (options.directory)
			callgrind_save_all(&run, options.directory, &error);
		else
			save(&run, &options, &error);
	}
	callgrind_release(&run);
	input_close(input);
	return cli_finish(&error);
}
