/* What every command's main shares: options, --help, --version and the exit status. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <getopt.h>
#include <stdint.h>

#include "base/diag.h"

/* The first key for options that have no letter. */
enum {
	CLI_LONG_ONLY = 256
};

struct cli_option {
	int key;
	const char *name;
	const char *argument; /* its name in --help, or NULL for a flag */
	const char *help;
};

#define CLI_OUTPUT_OPTION                                                                          \
	{                                                                                          \
		'o', "output", "FILE", "write to FILE instead of standard output"                  \
	}

struct cli {
	const char *name;
	const char *usage; /* what follows the name */
	const char *summary;
	const struct cli_option *options; /* ends with a zeroed one */
	bool operands_end_options;
};

/* The name that starts each line on standard error. */
void cli_set_program(const char *name);
/*
 * The next option's key, with its argument in optarg; -1 once optind is at the operands.
 * Exits after --help, --version and bad usage.
 */
int cli_next(const struct cli *cli, int argc, char **argv);
_Noreturn void cli_usage_error(const struct cli *cli, const char *format, ...) PRINTF_LIKE(2, 3);
/* optarg as a decimal or 0x number within the range; otherwise bad usage of --option. */
uint64_t cli_number(const struct cli *cli, const char *option, uint64_t least, uint64_t most);
/* The one remaining operand, or NULL if there is none; more are bad usage. */
const char *cli_last_operand(const struct cli *cli, int argc, char **argv);
/* Prints and releases any error, checks standard output, and gives the exit status. */
int cli_finish(struct error *error);

#endif
