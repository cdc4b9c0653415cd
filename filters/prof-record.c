/* Profile an unmodified program. */
#include <limits.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/output.h"
#include "cli/cli.h"
#include "record/arch.h"
#include "record/command.h"
#include "record/save.h"

enum {
	KEY_DURATION = CLI_LONG_ONLY,
	KEY_BREAKPOINTS,
	KEY_NO_BREAKPOINTS,
	KEY_NO_SAMPLES,
	KEY_NO_LINES,
	KEY_UNRESOLVED,
	KEY_BLOCKS,
	KEY_NO_INLINED,
	KEY_COUNTS,
};

enum {
	DEFAULT_FREQUENCY = 1000,
	HIGHEST_FREQUENCY = 50000,
};

static const struct cli_option option_table[] = {
	{'b', "binary", "NAME", "profile this program or library; may repeat with -d"},
	{'d', "directory", "DIR", "write a profile of each binary into DIR"},
	{'p', "pid", "PID", "sample a running process"},
	{KEY_DURATION, "duration", "SECONDS", "stop recording after this long"},
	{'F', "frequency", "N", "take N samples in a second of CPU time"},
	{KEY_BLOCKS, "blocks", NULL, "also find every basic block that runs"},
	{KEY_COUNTS, "counts", NULL, "estimate how often each line runs, for a compiler"},
	{KEY_NO_INLINED, "no-inlined", NULL, "do not find the inlined functions that run"},
	{KEY_BREAKPOINTS, "breakpoints", NULL, "set breakpoints even with -p"},
	{KEY_NO_BREAKPOINTS, "no-breakpoints", NULL, "only sample"},
	{KEY_NO_SAMPLES, "no-samples", NULL, "only find the functions that run"},
	{KEY_NO_LINES, "no-lines", NULL, "skip source lines and inlined frames, for speed"},
	{KEY_UNRESOLVED, "unresolved", NULL, "need no symbols: write addresses, for prof-resolve"},
	CLI_OUTPUT_OPTION,
	{0},
};

static const struct cli cli = {
	.name = "prof-record",
	.usage = "[-o FILE | -d DIR] [--binary NAME]... {-- COMMAND... | -p PID}",
	.summary = "Profile an unmodified program: every function that runs, and where time goes.",
	.options = option_table,
	.operands_end_options = true,
};

struct options {
	struct recording_plan plan;
	struct destination destination;
	const char **binaries;
	int breakpoints_key;
	bool blocks, no_inlined;
};

static uint64_t parse_duration(void)
{
	const char *text = optarg;
	uint64_t milliseconds;

	if (!scan_fixed(&text, 3, &milliseconds) || *text || !milliseconds ||
	    milliseconds > INT64_MAX)
		cli_usage_error(&cli, "--duration takes seconds above 0, not '%s'", optarg);
	return milliseconds;
}

static void take_option(struct options *options, int key)
{
	struct recording_plan *plan = &options->plan;

	switch (key) {
	case 'b':
		options->binaries[plan->binary_count++] = optarg;
		break;
	case 'd':
		options->destination.directory = optarg;
		break;
	case 'p':
		plan->process = (pid_t)cli_number(&cli, "pid", 1, INT_MAX);
		break;
	case KEY_DURATION:
		plan->milliseconds = parse_duration();
		break;
	case 'F':
		plan->frequency = cli_number(&cli, "frequency", 1, HIGHEST_FREQUENCY);
		break;
	case KEY_BREAKPOINTS:
	case KEY_NO_BREAKPOINTS:
		options->breakpoints_key = key;
		break;
	case KEY_NO_SAMPLES:
		plan->samples = false;
		break;
	case KEY_NO_LINES:
		options->destination.lines = false;
		break;
	case KEY_BLOCKS:
		options->blocks = true;
		break;
	case KEY_COUNTS:
		plan->counts = true;
		break;
	case KEY_NO_INLINED:
		options->no_inlined = true;
		break;
	case KEY_UNRESOLVED:
		plan->unresolved = true;
		break;
	case 'o':
		options->destination.file = optarg;
		break;
	}
}

static enum block_mode choose_blocks(const struct options *options)
{
	if (options->blocks && cpu.machine != EM_X86_64)
		cli_usage_error(&cli, "--blocks works on x86-64 alone");
	if (options->blocks && !options->plan.breakpoints)
		cli_usage_error(&cli, "--blocks needs breakpoints%s",
				options->breakpoints_key ? "" : "; with -p, add --breakpoints");
	if (options->blocks && options->no_inlined)
		cli_usage_error(&cli, "--blocks and --no-inlined exclude each other");
	if (options->plan.counts &&
	    (options->no_inlined || !options->destination.lines || !options->plan.samples))
		cli_usage_error(&cli,
				"--counts excludes --no-inlined, --no-lines and --no-samples");
	if (options->no_inlined)
		return BLOCKS_NONE;
	/* Without debug information, any block may turn out to hold an inlined function. */
	return options->blocks || options->plan.counts || options->plan.unresolved ? BLOCKS_ALL
										   : BLOCKS_INLINED;
}

static void parse_options(struct options *options, int argc, char **argv)
{
	struct recording_plan *plan = &options->plan;
	const struct destination *destination = &options->destination;

	plan->binaries = options->binaries = xcalloc((size_t)argc, sizeof *options->binaries);
	for (int key; (key = cli_next(&cli, argc, argv)) != -1;)
		take_option(options, key);
	plan->command = optind < argc ? argv + optind : NULL;
	plan->breakpoints = options->breakpoints_key ? options->breakpoints_key == KEY_BREAKPOINTS
						     : !plan->process;
	plan->every_module = destination->directory;
	plan->divert_output = !destination->directory && output_is_standard(destination->file);

	if (!plan->command == !plan->process)
		cli_usage_error(&cli, "give either a command or -p");
	if (destination->directory && destination->file)
		cli_usage_error(&cli, "-o and -d exclude each other");
	if (plan->binary_count > 1 && !destination->directory)
		cli_usage_error(&cli, "a profile is of one binary; several need -d");
	if (!plan->samples && !plan->breakpoints)
		cli_usage_error(&cli, "with neither samples nor breakpoints, nothing is recorded");
	plan->blocks = choose_blocks(options);
}

int main(int argc, char **argv)
{
	struct options options = {.plan = {.samples = true, .frequency = DEFAULT_FREQUENCY},
				  .destination.lines = true};
	struct recording recording = {0};
	struct error error = {0};

	parse_options(&options, argc, argv);
	if (destination_check(&options.destination, &error) &&
	    recording_run(&recording, &options.plan, &error))
		save_profiles(&recording, &options.destination, &error);

	const int command_status = recording.status;

	recording_release(&recording);
	free(options.binaries);

	const int own_status = cli_finish(&error);

	return command_status ? command_mirror_status(command_status) : own_status;
}
