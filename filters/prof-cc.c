/* Give a compiler the profile from a database. */
#include <stdlib.h>

#include "base/output.h"
#include "base/text.h"
#include "cli/cli.h"
#include "compile/compile.h"
#include "compile/compiler.h"
#include "compile/profile-source.h"
#include "link/linker-options.h"

enum {
	OPTION_PROFILE = CLI_LONG_ONLY,
	OPTION_DATABASE,
	OPTION_STALE,
	OPTION_CONVERT,
	OPTION_FLAGS,
};

static const struct cli_option option_table[] = {
	{OPTION_PROFILE, "profile", "NAME", "use PACKAGE[-VERSION][/BINARY], or FILE.profdata"},
	{OPTION_DATABASE, "profiledb", "DIR", "look in this snapshot, checkout or repository"},
	{OPTION_STALE, "stale", NULL, "take the profile to be of an earlier release"},
	{OPTION_CONVERT, "convert", NULL, "write the profile in the form that COMPILER reads"},
	CLI_OUTPUT_OPTION,
	{OPTION_FLAGS, "flags", NULL, "with --convert and -o, print the flags that use FILE"},
	{0},
};

static struct cli cli = {
	.name = "prof-cc",
	.usage = "[OPTION...] COMPILER ARGUMENT... | --convert [OPTION...] COMPILER [FILE]",
	.summary = "Run a compiler so that it optimises by a profile from a database.",
	.options = option_table,
	.operands_end_options = true,
};

struct options {
	struct compile_settings settings;
	const char *output;
	bool convert, flags;
};

static void parse_options(struct options *options, int argc, char **argv)
{
	for (int key; (key = cli_next(&cli, argc, argv)) != -1;) {
		if (key == OPTION_PROFILE)
			options->settings.profile = optarg;
		else if (key == OPTION_DATABASE)
			options->settings.database = *optarg ? optarg : NULL;
		else if (key == 'o')
			options->output = optarg;
		options->settings.stale |= key == OPTION_STALE;
		options->convert |= key == OPTION_CONVERT;
		options->flags |= key == OPTION_FLAGS;
	}
	if (options->settings.profile && !*options->settings.profile)
		options->settings.profile = NULL;
	if (optind == argc)
		cli_usage_error(&cli, "no compiler is named");
}

/* Links obey the --profiledb in prof-ld's options, so compiles must too. */
static const char *database_of_links(struct string_list *storage)
{
	const char *database = NULL;

	string_list_split(storage, getenv(OPTIONS_VARIABLE), OPTIONS_SEPARATORS);
	for (size_t i = 0; i < storage->count; i++)
		if (after_prefix(storage->items[i], "--profiledb="))
			database = strchr(storage->items[i], '=') + 1;
	return database && *database ? database : NULL;
}

static void print_flags(const struct compiler *compiler, unsigned circumstances, const char *path)
{
	struct string_list flags = {0};

	compiler_add_flags(compiler, circumstances | WHEN_COMPILING | WHEN_BELOW_O3, path, &flags);
	for (size_t i = 0; i < flags.count; i++)
		puts(flags.items[i]);
	string_list_release(&flags);
}

static bool convert(const struct options *options, const char *name, struct profile_source *source,
		    struct error *error)
{
	const struct compile_settings *settings = &options->settings;
	const struct compiler compiler = compiler_identify(name, NULL);
	struct output output;

	if (!compiler.dialect)
		return fail(error, "%s: cannot be run, or is not " KNOWN_COMPILERS, name);
	if ((!source->file &&
	     !profile_source_find(source, settings->database, settings->profile, error)) ||
	    !profile_source_load(source, compiler.dialect, error) ||
	    !output_open(&output, options->output, error))
		return false;
	line_counts_write(&source->counts, output.stream);
	if (!output_commit(&output, error))
		return false;
	if (options->flags)
		print_flags(&compiler, source->circumstances, options->output);
	return true;
}

int main(int argc, char **argv)
{
	static struct string_list storage;
	struct options options = {
		.settings = {getenv(PROFILE_VARIABLE), database_of_links(&storage), false}};
	struct error error = {0};

	parse_options(&options, argc, argv);
	if (!options.convert && (options.output || options.flags))
		cli_usage_error(&cli, "-o and --flags need --convert");
	if (!options.convert)
		return compile_command(&options.settings, argv + optind);

	/* No words are the compiler's now, so options may follow the operands. */
	cli.operands_end_options = false;
	optind = 0;
	parse_options(&options, argc, argv);
	if (options.flags && output_is_standard(options.output))
		cli_usage_error(&cli, "--flags needs -o FILE");

	const char *compiler = argv[optind++], *file = cli_last_operand(&cli, argc, argv);
	struct profile_source source = {.file = file || options.settings.profile ? file : "-",
					.stale = options.settings.stale};

	convert(&options, compiler, &source, &error);
	profile_source_release(&source);
	return cli_finish(&error);
}
