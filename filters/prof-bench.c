/* Measure commands against one another, and say whether the new one is better. */
#include <signal.h>
#include <unistd.h>

#include "base/number.h"
#include "base/output.h"
#include "base/paths.h"
#include "bench/verdict.h"
#include "cli/cli.h"

enum {
	OPTION_CACHE = CLI_LONG_ONLY,
	OPTION_EVICT,
	OPTION_JSON,
	OPTION_SHOW_ERRORS,
	OPTION_THRESHOLD,
};

enum {
	MOST_RUNS = 1000000,
	EXIT_WORSE = 1,
};

#define ERASE_LINE "\r\033[K"

static const struct cli_option option_table[] = {
	{'r', "runs", "N", "measure N rounds warm, and N cold (default 20)"},
	{'w', "warmup", "N", "first run N rounds unmeasured (default 1)"},
	{'p', "prepare", "COMMAND", "run it before every run; give it once, or for each command"},
	{'n', "command-name", "NAME", "call the next command so in the report"},
	{OPTION_THRESHOLD, "threshold", "PERCENT", "tolerate a loss up to this (default 2)"},
	{OPTION_CACHE, "cache", "STATE", "which runs to make: warm, cold or both"},
	{OPTION_EVICT, "evict", "FILE", "evict this instead of the mapped files; may repeat"},
	{OPTION_SHOW_ERRORS, "show-errors", NULL, "let the commands write to standard error"},
	{OPTION_JSON, "json", NULL, "write JSON, with every measurement"},
	CLI_OUTPUT_OPTION,
	{0},
};

static const struct cli cli = {
	.name = "prof-bench",
	.usage = "[--runs N] [--json] 'OLD COMMAND' 'NEW COMMAND'...",
	.summary =
		"Compare the memory and time of commands, and exit with 1 if a new one is worse.",
	.options = option_table,
};

struct report_options {
	const char *output;
	double threshold;
	bool json;
};

static double parse_threshold(void)
{
	const char *at = optarg;
	uint64_t millionths;

	if (!scan_fixed(&at, 4, &millionths) || (*at && !equal(at, "%")))
		cli_usage_error(&cli, "--threshold takes a percentage, not '%s'", optarg);
	return (double)millionths / 1e6;
}

static void parse_cache(struct benchmark_options *options)
{
	options->skips[CACHE_WARM] = equal(optarg, "cold");
	options->skips[CACHE_COLD] = equal(optarg, "warm");
	if (!options->skips[CACHE_WARM] && !options->skips[CACHE_COLD] && !equal(optarg, "both"))
		cli_usage_error(&cli, "--cache takes warm, cold or both, not '%s'", optarg);
}

static void parse_options(struct benchmark_options *options, struct report_options *report,
			  int argc, char **argv)
{
	for (int key; (key = cli_next(&cli, argc, argv)) != -1;) {
		switch (key) {
		case 'r':
			options->runs = (size_t)cli_number(&cli, "runs", 1, MOST_RUNS);
			break;
		case 'w':
			options->warmup = (size_t)cli_number(&cli, "warmup", 0, MOST_RUNS);
			break;
		case 'p':
			string_list_add(&options->preparations, optarg);
			break;
		case 'n':
			string_list_add(&options->names, optarg);
			break;
		case OPTION_THRESHOLD:
			report->threshold = parse_threshold();
			break;
		case OPTION_CACHE:
			parse_cache(options);
			break;
		case OPTION_EVICT:
			if (!is_regular_file(optarg))
				cli_usage_error(&cli, "--evict: %s is not a file", optarg);
			string_list_add(&options->files, optarg);
			break;
		case OPTION_SHOW_ERRORS:
			options->shows_errors = true;
			break;
		case OPTION_JSON:
			report->json = true;
			break;
		case 'o':
			report->output = optarg;
			break;
		}
	}
	while (optind < argc)
		string_list_add(&options->commands, argv[optind++]);
	if (options->commands.count < 2)
		cli_usage_error(&cli, "it takes an old command and a new one, each in quotes");
	if (options->names.count > options->commands.count)
		cli_usage_error(&cli, "there are more names than commands");
	if (options->preparations.count > 1 &&
	    options->preparations.count != options->commands.count)
		cli_usage_error(&cli, "give --prepare once, or once for each command");
}

static void show_progress(const char *stage, size_t round, size_t rounds)
{
	fprintf(stderr, ERASE_LINE "%s: round %zu of %zu", stage, round, rounds);
}

int main(int argc, char **argv)
{
	static struct benchmark benchmark = {.options = {.runs = 20, .warmup = 1}};
	struct report_options report = {.threshold = 0.02};
	struct error error = {0};
	struct output output;
	bool worse = false;

	parse_options(&benchmark.options, &report, argc, argv);
	if (isatty(STDERR_FILENO) && !benchmark.options.shows_errors)
		benchmark.options.progress = show_progress;
	/* If it was inherited as ignored, there would be no children to wait for. */
	signal(SIGCHLD, SIG_DFL);

	const bool measured = benchmark_run(&benchmark, &error);
	const struct judge judge = {&benchmark, report.threshold};

	if (benchmark.options.progress)
		fputs(ERASE_LINE, stderr);
	if (measured && output_open(&output, report.output, &error)) {
		(report.json ? judge_write_json : judge_write_text)(&judge, output.stream);
		output_commit(&output, &error);
		worse = judge_all(&judge) == VERDICT_WORSE;
	}
	benchmark_release(&benchmark);
	/* No failure may pass for the verdict. */
	if (cli_finish(&error) != STATUS_OK)
		return STATUS_SYSTEM;
	return worse ? EXIT_WORSE : STATUS_OK;
}
