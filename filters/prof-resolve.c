/* Give an unresolved profile its symbols. */
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "cli/cli.h"
#include "profile/read.h"
#include "profile/write.h"
#include "resolve/resolve.h"

enum {
	OPTION_COUNTS = CLI_LONG_ONLY
};

static const struct cli_option option_table[] = {
	{'d', "debug-dir", "DIR", "seek the build-id in every file under DIR; may repeat"},
	{'b', "binary", "ELF", "take the symbols from this build or its debug file"},
	{OPTION_COUNTS, "counts", NULL, "estimate how often each line ran, for a compiler"},
	CLI_OUTPUT_OPTION,
	{0},
};

static const struct cli cli = {
	.name = "prof-resolve",
	.usage = "[--debug-dir DIR] [--binary ELF] [FILE]",
	.summary =
		"Turn the addresses that prof-record --unresolved wrote into an ordinary profile.",
	.options = option_table,
};

static bool check_directories(const char *const *directories, struct error *error)
{
	for (; *directories; directories++)
		if (access(*directories, R_OK) != 0)
			return fail_errno(error, "%s: cannot open", *directories);
	return true;
}

static void resolve(struct input *input, const struct symbol_places *places, bool counts,
		    const char *output, struct error *error)
{
	struct names names = {0};
	struct profile given, resolved;

	profile_init(&given, &names);
	profile_init(&resolved, &names);
	given.may_be_unresolved = true;
	if (profile_read(&given, input, error)) {
		if (!meta_unresolved(&given.meta))
			profile_save(&given, output, error);
		else if (resolve_profile(&resolved, &given, places, counts, error))
			profile_save(&resolved, output, error);
		else
			error_set(error, error->status, "%s: %s", input_name(input),
				  error->message);
	}
	profile_release(&resolved);
	profile_release(&given);
	names_release(&names);
}

int main(int argc, char **argv)
{
	const char **directories = xcalloc((size_t)argc, sizeof *directories), *output = NULL;
	struct symbol_places places = {.directories = directories};
	struct error error = {0};
	size_t count = 0;
	bool counts = false;

	for (int key; (key = cli_next(&cli, argc, argv)) != -1;)
		if (key == OPTION_COUNTS)
			counts = true;
		else
			*(key == 'd'   ? &directories[count++]
			  : key == 'b' ? &places.binary
				       : &output) = optarg;

	struct input *input = input_open(cli_last_operand(&cli, argc, argv), &error);

	if (input && check_directories(directories, &error))
		resolve(input, &places, counts, output, &error);
	input_close(input);
	free(directories);
	return cli_finish(&error);
}
