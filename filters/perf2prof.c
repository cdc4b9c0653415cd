/* Convert perf.data, or the text of perf script, to a profile. */
#include "cli/cli.h"
#include "import/perf/recording.h"
#include "profile/write.h"

enum {
	OPTION_SYMFS = CLI_LONG_ONLY,
	OPTION_NO_LINES,
	OPTION_COUNTS
};

static const struct cli_option option_table[] = {
	{'b', "binary", "NAME", "profile this module; a path also says where its file is"},
	{'e', "event", "NAME", "count this event"},
	{OPTION_SYMFS, "symfs", "DIR", "look for the modules' files under DIR"},
	{OPTION_NO_LINES, "no-lines", NULL, "leave out source lines and inlined frames, for speed"},
	{OPTION_COUNTS, "counts", NULL, "estimate how often each line ran, for a compiler"},
	{'l', "list", NULL, "list the modules with their shares"},
	{'d', "directory", "DIR", "write a profile of each module into DIR"},
	CLI_OUTPUT_OPTION,
	{0},
};

static const struct cli cli = {
	.name = "perf2prof",
	.usage = "[--binary NAME] [--event NAME] [--symfs DIR] [--list | -d DIR] [FILE]",
	.summary = "Convert perf.data, or the text of perf script, to a profile.",
	.options = option_table,
};

struct options {
	struct perf_options recording;
	const char *directory, *input, *output;
};

static void parse_options(struct options *options, int argc, char **argv)
{
	for (int key; (key = cli_next(&cli, argc, argv)) != -1;) {
		switch (key) {
		case 'b':
			options->recording.binary = optarg;
			break;
		case 'e':
			options->recording.event = optarg;
			break;
		case OPTION_SYMFS:
			options->recording.symfs = optarg;
			break;
		case OPTION_NO_LINES:
			options->recording.no_lines = true;
			break;
		case OPTION_COUNTS:
			options->recording.counts = true;
			break;
		case 'l':
			options->recording.shares_only = true;
			break;
		case 'd':
			options->directory = optarg;
			break;
		case 'o':
			options->output = optarg;
			break;
		}
	}
	if (options->directory && (options->recording.shares_only || options->output))
		cli_usage_error(&cli, "--directory excludes --list and --output");
	if (options->recording.counts && options->recording.no_lines)
		cli_usage_error(&cli, "--counts and --no-lines exclude each other");
	options->input = cli_last_operand(&cli, argc, argv);
}

static bool convert(struct perf_recording *recording, const char *path, struct error *error)
{
	struct module *module = perf_choose(recording, error);
	struct names names = {0};
	struct profile profile;

	profile_init(&profile, &names);

	const bool ok = module && perf_to_profile(recording, module, &profile, error) &&
			profile_save(&profile, path, error);

	profile_release(&profile);
	names_release(&names);
	return ok;
}

int main(int argc, char **argv)
{
	struct options options = {0};
	struct error error = {0};

	parse_options(&options, argc, argv);

	struct perf_recording recording = {.options = options.recording};

	if (perf_load(&recording, options.input, &error)) {
		if (options.recording.shares_only)
			modules_list(recording.shares, recording.share_count, options.output,
				     &error);
		else if (options.directory)
			perf_save_all(&recording, options.directory, &error);
		else
			convert(&recording, options.output, &error);
	}
	perf_release(&recording);
	return cli_finish(&error);
}
