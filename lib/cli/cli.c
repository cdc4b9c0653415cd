#include "cli/cli.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/output.h"
#include "base/text.h"
#include "config.h"

enum {
	KEY_HELP = 0x10000,
	KEY_VERSION,
	HELP_COLUMN = 28
};

static const struct cli_option standard_options[] = {
	{KEY_HELP, "help", NULL, "show this help"},
	{KEY_VERSION, "version", NULL, "show the version"},
	{0},
};

static void print_options(const struct cli_option *option)
{
	for (; option->key; option++) {
		int width = option->key < CLI_LONG_ONLY ? printf("  -%c, ", option->key)
							: printf("      ");

		width += printf("--%s %s", option->name, option->argument ? option->argument : "");
		printf("%*s %s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 0, "", option->help);
	}
}

static void print_help(const struct cli *cli)
{
	printf("usage: %s %s\n%s\n\n", cli->name, cli->usage, cli->summary);
	print_options(cli->options);
	print_options(standard_options);
	printf("\nSee %s(1).\n", cli->name);
}

struct getopt_tables {
	struct buffer letters;
	struct option *names;
	size_t count, capacity;
};

static void add_options(struct getopt_tables *tables, const struct cli_option *option)
{
	for (; option->key; option++) {
		if (option->key < CLI_LONG_ONLY)
			buffer_printf(&tables->letters, "%c%s", option->key,
				      option->argument ? ":" : "");
		GROW(tables->names, tables->capacity, tables->count + 2);
		tables->names[tables->count++] = (struct option){
			option->name, option->argument ? required_argument : no_argument, NULL,
			option->key};
		tables->names[tables->count] = (struct option){0};
	}
}

int cli_next(const struct cli *cli, int argc, char **argv)
{
	struct getopt_tables tables = {0};

	cli_set_program(cli->name);
	buffer_add_string(&tables.letters, cli->operands_end_options ? "+:" : ":");
	add_options(&tables, cli->options);
	add_options(&tables, standard_options);

	const int key = getopt_long(argc, argv, tables.letters.text, tables.names, NULL);

	buffer_release(&tables.letters);
	free(tables.names);
	switch (key) {
	case KEY_HELP:
		print_help(cli);
		exit(cli_finish(&(struct error){0}));
	case KEY_VERSION:
		printf("%s (profiledb) %s\n", cli->name, PROFILEDB_VERSION);
		exit(cli_finish(&(struct error){0}));
	case ':':
		cli_usage_error(cli, "%s needs an argument", argv[optind - 1]);
	case '?':
		if (optopt && optopt < CLI_LONG_ONLY && !after_prefix(argv[optind - 1], "--"))
			cli_usage_error(cli, "unknown option -%c", optopt);
		cli_usage_error(cli, optopt ? "%s takes no argument" : "unknown option %s",
				argv[optind - 1]);
	default:
		return key;
	}
}

void cli_usage_error(const struct cli *cli, const char *format, ...)
{
	struct buffer text = {0};
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	diag_warn("%s", text.text);
	buffer_release(&text);
	fprintf(stderr, "usage: %s %s\n", cli->name, cli->usage);
	exit(STATUS_BAD_USAGE);
}

uint64_t cli_number(const struct cli *cli, const char *option, uint64_t least, uint64_t most)
{
	const char *hex = after_prefix(optarg, "0x"), *at = hex ? hex : optarg;
	uint64_t value;

	if (!(hex ? scan_hex : scan_decimal)(&at, &value) || *at || value < least || value > most)
		cli_usage_error(
			cli, "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
			option, least, most, optarg);
	return value;
}

const char *cli_last_operand(const struct cli *cli, int argc, char **argv)
{
	if (argc - optind > 1)
		cli_usage_error(cli, "one operand too many: %s", argv[optind + 1]);
	return optind < argc ? argv[optind] : NULL;
}

int cli_finish(struct error *error)
{
	struct output standard;

	if (!error->status && output_open(&standard, NULL, error))
		output_commit(&standard, error);

	const enum status status = error->status;

	if (status && *error->message)
		diag_warn("%s", error->message);
	error_release(error);
	return (int)status;
}
