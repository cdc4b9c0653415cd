/* gmon.out to a profile. */
#include <stdlib.h>

#include "binary/debuginfo.h"
#include "cli/cli.h"
#include "import/gmon/gmon.h"
#include "profile/write.h"

enum {
	OPTION_NO_LINES = CLI_LONG_ONLY
};

static const struct cli_option option_table[] = {
	{OPTION_NO_LINES, "no-lines", NULL, "do not look up source lines and inlined frames"},
	CLI_OUTPUT_OPTION,
	{0},
};

static const struct cli cli = {
	.name = "gmon2prof",
	.usage = "[--no-lines] [-o FILE] BINARY [GMON...]",
	.summary = "Convert gmon.out files from glibc, eu-stackprof or an embedded runtime.",
	.options = option_table,
};

struct options {
	const char *output;
	bool no_lines;
};

static bool add_file(struct gmon_sum *sum, const char *path, struct error *error)
{
	struct input *input = input_open(path, error);
	const bool ok = input && gmon_add(sum, input, path, error);

	input_close(input);
	return ok;
}

/* The paths end with NULL, which alone is standard input. */
static void convert(const struct binary *binary, char **paths, const struct options *options,
		    struct error *error)
{
	struct gmon_sum sum = {.binary = binary};
	struct names names = {0};
	struct profile profile;
	bool ok;

	do
		ok = add_file(&sum, *paths, error);
	while (ok && *paths && *++paths);
	profile_init(&profile, &names);
	if (ok && gmon_to_profile(&sum, !options->no_lines, &profile, error))
		profile_save(&profile, options->output, error);
	profile_release(&profile);
	names_release(&names);
	gmon_sum_release(&sum);
}

int main(int argc, char **argv)
{
	struct options options = {0};
	struct error error = {0};
	struct binary binary;

	for (int key; (key = cli_next(&cli, argc, argv)) != -1;) {
		if (key == 'o')
			options.output = optarg;
		else
			options.no_lines = true;
	}
	if (optind == argc)
		cli_usage_error(&cli, "name the binary that was profiled");

	char *found = gmon_find_binary(argv[optind], &error);

	if (!error.status &&
	    binary_open_with_symbols(&binary, found ? found : argv[optind++], &error)) {
		convert(&binary, argv + optind, &options, &error);
		binary_release(&binary);
	}
	free(found);
	return cli_finish(&error);
}
