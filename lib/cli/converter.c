#include "cli/converter.h"

#include "profile/write.h"

static const struct cli_option option_table[] = {
	{'b', "binary", "NAME", "choose the binary; its path also gives symbols and sizes"},
	CLI_OUTPUT_OPTION,
	{0},
};

int converter_main(const char *name, const char *summary, converter *convert, int argc, char **argv)
{
	const struct cli cli = {name, "[--binary NAME] [FILE]", summary, option_table, false};
	const char *binary = NULL, *output = NULL;
	struct error error = {0};
	struct names names = {0};
	struct profile profile;

	for (int key; (key = cli_next(&cli, argc, argv)) != -1;)
		*(key == 'b' ? &binary : &output) = optarg;

	struct input *input = input_open(cli_last_operand(&cli, argc, argv), &error);

	profile_init(&profile, &names);
	if (input && convert(&profile, input, binary, &error))
		profile_save(&profile, output, &error);
	input_close(input);
	profile_release(&profile);
	names_release(&names);
	return cli_finish(&error);
}
