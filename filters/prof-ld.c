/* Give any linker --profile and --profiledb. */
#include <stdio.h>
#include <stdlib.h>

#include "api/profiledb.h"
#include "base/alloc.h"
#include "base/text.h"
#include "cli/cli.h"
#include "link/compiler-hook.h"
#include "link/link.h"

enum mode {
	MODE_LINK = SETTING_END,
	MODE_FLAGS,
	MODE_COMPILER_PATH,
	MODE_LOOKUP,
};

static const struct cli_option option_table[] = {
	SETTING_OPTIONS,
	{MODE_FLAGS, "flags", NULL, "print the flags that hook it into COMPILER"},
	{MODE_COMPILER_PATH, "compiler-path", NULL, "print a COMPILER_PATH that hooks it in"},
	{MODE_LOOKUP, "lookup", NULL, "print the profile that a link of OUTPUT would use"},
	{0},
};

static const struct cli cli = {
	.name = "prof-ld",
	.usage = "[OPTION...] LINKER ARGUMENT... | --flags [COMPILER] | --compiler-path | "
		 "--lookup [OUTPUT]",
	.summary = "Run a linker so that it orders functions by a profile from a database.",
	.options = option_table,
	.operands_end_options = true,
};

static enum mode parse_options(struct settings *settings, int argc, char **argv)
{
	enum mode mode = MODE_LINK;
	struct error error = {0};

	for (int key; (key = cli_next(&cli, argc, argv)) != -1;) {
		if (key >= SETTING_END && mode != MODE_LINK)
			cli_usage_error(&cli,
					"give only one of --flags, --compiler-path and --lookup");
		if (key >= SETTING_END)
			mode = (enum mode)key;
		else if (!settings_set(settings, (enum setting)key, optarg, &error))
			cli_usage_error(&cli, "%s", error.message);
	}
	return mode;
}

static void print_flags(char *const *operands, struct error *error)
{
	struct string_list compiler = {0};

	for (; *operands; operands++)
		string_list_split(&compiler, *operands, " \t");
	if (!compiler.count)
		string_list_split(&compiler, getenv("CC"), " \t");
	if (!compiler.count)
		string_list_add(&compiler, "cc");

	char *flags = hook_flags(&compiler, error);

	if (flags)
		puts(flags);
	free(flags);
	string_list_release(&compiler);
}

static void print_compiler_path(char *const *operands)
{
	if (*operands)
		cli_usage_error(&cli, "--compiler-path takes no operand");

	char *list = hook_compiler_path();

	puts(list);
	free(list);
}

static void print_choice(const struct settings *settings, const char *output, struct error *error)
{
	const struct profiledb_choice_opts opts = {sizeof opts, settings->database, output,
						   settings->match == MATCH_NEVER};
	struct profiledb_choice_info info = {.sz = sizeof info};
	struct profiledb_choice *choice = NULL;
	struct profiledb_context *context;

	if (!settings->profile)
		cli_usage_error(&cli, "--lookup needs --profile");

	int status = profiledb_context_new(NULL, &context);

	if (!status &&
	    !(status = profiledb_choice_look_up(context, settings->profile, &opts, &choice)))
		status = profiledb_choice_describe(choice, &info);
	if (status == PROFILEDB_NO_MEMORY)
		out_of_memory();
	if (status)
		error_set(error, status == PROFILEDB_SYSTEM ? STATUS_SYSTEM : STATUS_BAD_INPUT,
			  "%s", profiledb_context_error(context));
	else
		puts(info.name);
	profiledb_choice_free(choice);
	profiledb_context_free(context);
}

int main(int argc, char **argv)
{
	static struct string_list environment;
	struct settings settings = {0};
	struct error error = {0};
	const char *called = base_name(argv[0]);

	cli_set_program(cli.name);
	if (!settings_take_environment(&settings, &environment, &error))
		return cli_finish(&error);
	/* Through a link called ld or ld.NAME, every argument is the linker's. */
	if (equal(called, "ld") || after_prefix(called, "ld.")) {
		argv[0] += called - argv[0];
		return link_command(&settings, argv);
	}
	switch (parse_options(&settings, argc, argv)) {
	case MODE_LINK:
		if (optind == argc)
			cli_usage_error(&cli, "no linker is named");
		return link_command(&settings, argv + optind);
	case MODE_FLAGS:
		print_flags(argv + optind, &error);
		break;
	case MODE_COMPILER_PATH:
		print_compiler_path(argv + optind);
		break;
	case MODE_LOOKUP:
		print_choice(&settings, cli_last_operand(&cli, argc, argv), &error);
		break;
	}
	return cli_finish(&error);
}
