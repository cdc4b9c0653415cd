/* Convert a profile of Go, gperftools or a continuous profiler. */
#include "cli/cli.h"
#include "import/pprof/pprof.h"
#include "profile/write.h"

enum {
	OPTION_NO_LINES = CLI_LONG_ONLY
};

static const struct cli_option option_table[] = {
	{'b', "binary", "NAME", "choose the binary; its path also gives symbols, lines and sizes"},
	{'e', "event", "NAME", "take this sample type as the cost, instead of the default"},
	{OPTION_NO_LINES, "no-lines", NULL, "leave out source lines and inlined frames"},
	CLI_OUTPUT_OPTION,
	{0},
};

static const struct cli cli = {
	.name = "pprof2prof",
	.usage = "[--binary NAME] [--event NAME] [FILE]",
	.summary = "Make a profile from pprof's protobuf, or from a CPU profile of gperftools.",
	.options = option_table,
};

int main(int argc, char **argv)
{
	struct pprof_options options = {0};
	const char *output = NULL;
	struct error error = {0};
	struct names names = {0};
	struct profile profile;

	for (int key; (key = cli_next(&cli, argc, argv)) != -1;) {
		if (key == 'b')
			options.binary = optarg;
		else if (key == 'e')
			options.event = optarg;
		else if (key == OPTION_NO_LINES)
			options.no_lines = true;
		else
			output = optarg;
	}

	struct input *input = input_open(cli_last_operand(&cli, argc, argv), &error);

	profile_init(&profile, &names);
	if (input && pprof_convert(&options, input, &profile, &error))
		profile_save(&profile, output, &error);
	input_close(input);
	profile_release(&profile);
	names_release(&names);
	return cli_finish(&error);
}
