/* Profile an unmodified program. */
#include <limits.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/output.h"
#include "cli/cli.h"
#include "record/arch.h"
#include "record/cgroup.h"
#include "record/pieces.h"
#include "record/resources.h"

enum {
	KEY_DURATION = CLI_LONG_ONLY,
	KEY_CGROUP,
	KEY_UNIT,
	KEY_USER,
	KEY_FOLLOW,
	KEY_EVERY,
	KEY_DETACH,
	KEY_BEST_EFFORT,
	KEY_QUIET,
	KEY_BREAKPOINTS,
	KEY_NO_BREAKPOINTS,
	KEY_NO_SAMPLES,
	KEY_NO_LINES,
	KEY_UNRESOLVED,
	KEY_IF_STRIPPED,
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
	{'p', "pid", "PID", "sample a running process and its descendants; may repeat"},
	{KEY_CGROUP, "cgroup", "DIR", "sample the processes of a cgroup"},
	{KEY_UNIT, "unit", "NAME", "sample the processes of a systemd unit"},
	{KEY_USER, "user", NULL, "the unit is the user's, not the system's"},
	{KEY_FOLLOW, "follow", NULL, "go on until the last descendant has ended"},
	{KEY_EVERY, "every", "SECONDS", "write what is new this often; needs -d"},
	{KEY_DETACH, "detach", NULL, "become the command, and record it from the background"},
	{KEY_BEST_EFFORT, "best-effort", NULL, "run the command even if it cannot be recorded"},
	{KEY_QUIET, "quiet", NULL, "with --best-effort, print no warnings or errors"},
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
	{KEY_IF_STRIPPED, "unresolved-if-stripped", NULL, "do that for stripped binaries alone"},
	CLI_OUTPUT_OPTION,
	{0},
};

static const struct cli cli = {
	.name = "prof-record",
	.usage =
		"[-o FILE | -d DIR] [--binary NAME]... {-- COMMAND... | -p PID... | --cgroup DIR | "
		"--unit NAME}",
	.summary = "Profile an unmodified program: every function that runs, and where time goes.",
	.options = option_table,
	.operands_end_options = true,
};

struct options {
	struct recording_plan plan;
	struct destination destination;
	const char **binaries;
	const char *unit;
	bool user_unit;
	int breakpoints_key;
	bool blocks, no_inlined;
};

static uint64_t parse_seconds(const char *option)
{
	const char *text = optarg;
	uint64_t milliseconds;

	if (!scan_fixed(&text, 3, &milliseconds) || *text || !milliseconds ||
	    milliseconds > INT64_MAX)
		cli_usage_error(&cli, "--%s takes seconds above 0, not '%s'", option, optarg);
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
		pid_list_add(&plan->processes, (pid_t)cli_number(&cli, "pid", 1, INT_MAX));
		break;
	case KEY_CGROUP:
		plan->cgroup = optarg;
		break;
	case KEY_UNIT:
		options->unit = optarg;
		break;
	case KEY_USER:
		options->user_unit = true;
		break;
	case KEY_FOLLOW:
		plan->follow = true;
		break;
	case KEY_EVERY:
		plan->interval = parse_seconds("every");
		break;
	case KEY_DETACH:
		plan->detach = plan->follow = plan->best_effort = true;
		break;
	case KEY_BEST_EFFORT:
		plan->best_effort = true;
		break;
	case KEY_QUIET:
		plan->quiet = true;
		break;
	case KEY_DURATION:
		plan->duration = parse_seconds("duration");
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
	case KEY_IF_STRIPPED:
		plan->unresolved = true;
		plan->own_symbols = key == KEY_IF_STRIPPED;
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
	return options->blocks || options->plan.counts ? BLOCKS_ALL : BLOCKS_INLINED;
}

static void check_service_options(const struct options *options)
{
	const struct recording_plan *plan = &options->plan;

	if (!plan->command == !(plan->processes.count || plan->cgroup || options->unit))
		cli_usage_error(&cli, "give either a command or -p, --cgroup or --unit");
	if (plan->cgroup && options->unit)
		cli_usage_error(&cli, "--cgroup and --unit exclude each other");
	if (options->user_unit && !options->unit)
		cli_usage_error(&cli, "--user needs --unit");
	if (plan->interval && !options->destination.directory)
		cli_usage_error(&cli, "--every needs -d");
	if (plan->best_effort && !plan->command)
		cli_usage_error(&cli, "--detach and --best-effort need a command");
	if (plan->best_effort && plan->divert_output)
		cli_usage_error(&cli, "--detach and --best-effort need -o or -d");
	if (plan->quiet && !plan->best_effort)
		cli_usage_error(&cli, "--quiet needs --best-effort");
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
						     : plan->command != NULL;
	plan->in_windows = !plan->frequency && !plan->counts &&
			   (plan->follow || plan->interval ||
			    ((plan->cgroup || options->unit) && !plan->duration));
	plan->frequency = plan->frequency ? plan->frequency : DEFAULT_FREQUENCY;
	plan->every_module = destination->directory;
	plan->divert_output = !destination->directory && output_is_standard(destination->file);

	check_service_options(options);
	if (destination->directory && destination->file)
		cli_usage_error(&cli, "-o and -d exclude each other");
	if (plan->binary_count > 1 && !destination->directory)
		cli_usage_error(&cli, "a profile is of one binary; several need -d");
	if (!plan->samples && !plan->breakpoints)
		cli_usage_error(&cli, "with neither samples nor breakpoints, nothing is recorded");
	plan->blocks = choose_blocks(options);
}

static void record(struct options *options, struct recording *recording, struct pieces *pieces,
		   struct error *error)
{
	const struct recording_plan *plan = &options->plan;

	resources_raise();
	recording->pieces = plan->interval ? pieces : NULL;
	if (supervision_is_needed(plan) &&
	    !(recording->supervision = supervision_start(plan, error)))
		return;
	/* A supervised command has its environment by now. */
	if (plan->own_symbols)
		unsetenv("DEBUGINFOD_URLS");
	if (!destination_check(&options->destination, error) ||
	    (plan->interval && !pieces_init(pieces, &options->destination, error)) ||
	    !recording_run(recording, plan, error))
		return;
	if (plan->interval)
		pieces_finish(pieces, recording);
	if (save_profiles(recording, &options->destination, error) && pieces->failed)
		error_set(error, STATUS_SYSTEM, "not every piece was written");
}

int main(int argc, char **argv)
{
	struct options options = {.plan = {.samples = true}, .destination.lines = true};
	struct recording recording = {0};
	struct pieces pieces = {0};
	struct error error = {0};
	char *unit_cgroup = NULL;

	parse_options(&options, argc, argv);
	if (options.unit)
		options.plan.cgroup = unit_cgroup =
			cgroup_of_unit(options.unit, options.user_unit, &error);
	if (!options.unit || unit_cgroup)
		record(&options, &recording, &pieces, &error);

	const int command_status = recording.status;

	recording_release(&recording);
	free(options.binaries);
	free(options.plan.processes.ids);
	free(unit_cgroup);

	const int own_status = cli_finish(&error);

	return command_status ? command_mirror_status(command_status) : own_status;
}
