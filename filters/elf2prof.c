/* Write the static call graph of binaries, objects and archives as a profile. */
#include "cli/cli.h"
#include "import/elf/static-graph.h"
#include "profile/write.h"

static const struct cli_option option_table[] = {
	CLI_OUTPUT_OPTION,
	{0},
};

static const struct cli cli = {
	.name = "elf2prof",
	.usage = "[-o FILE] [FILE...]",
	.summary = "Write the static call graph of a binary, objects or archives as a profile.",
	.options = option_table,
};

int main(int argc, char **argv)
{
	struct error error = {0};
	struct names names = {0};
	struct profile profile;
	const char *output = NULL;

	while (cli_next(&cli, argc, argv) != -1)
		output = optarg;
	profile_init(&profile, &names);
	/* Without operands this reads the NULL that ends argv, which is standard input. */
	if (static_graph_read(&profile, (const char *const *)argv + optind,
			      optind < argc ? (size_t)(argc - optind) : 1, &error))
		profile_save(&profile, output, &error);
	profile_release(&profile);
	names_release(&names);
	return cli_finish(&error);
}
