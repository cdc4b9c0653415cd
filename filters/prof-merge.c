/* Merge many profiles into one. */
#include <stdlib.h>

#include "base/alloc.h"
#include "base/paths.h"
#include "cli/cli.h"
#include "database/rebuild.h"
#include "merge/line-consensus.h"
#include "merge/parallel-read.h"
#include "profile/write.h"

enum {
	OPTION_VOTE = CLI_LONG_ONLY,
	OPTION_LINES,
	OPTION_WITH_LINES,
	OPTION_POLICY,
	OPTION_GIT,
	OPTION_OUTPUT_DIR
};

static const struct cli_option option_table[] = {
	{'s', "sum", NULL, "add up runs of one build, as llvm-profdata does"},
	{OPTION_LINES, "lines", NULL, "make the consensus for compilers, of source lines"},
	{'f', "files-from", "LIST", "also merge the files that LIST names, one to a line"},
	{OPTION_VOTE, "vote", NULL, "apply a database's rules of voting"},
	{OPTION_POLICY, "policy", "FILE", "vote under the limits of this policy.json"},
	{OPTION_GIT, "git", NULL, "vote on the submissions that git ls-tree -r -l lists"},
	{OPTION_OUTPUT_DIR, "output-dir", "DIR",
	 "with --git, write each binary's consensus under DIR"},
	{OPTION_WITH_LINES, "with-lines", NULL, "with --output-dir, write both kinds of consensus"},
	CLI_OUTPUT_OPTION,
	{0},
};

static const struct cli cli = {
	.name = "prof-merge",
	.usage = "[--lines] [--sum | --vote | --git] [--policy FILE] [-f LIST] [-o FILE] [FILE...]",
	.summary = "Merge profiles into their consensus, or add them up.",
	.options = option_table,
};

struct options {
	enum merge_mode mode;
	const char **lists;
	size_t list_count;
	bool lines, with_lines, vote, git;
	const char *policy, *output, *directory;
};

static void parse_options(struct options *options, int argc, char **argv)
{
	options->lists = xcalloc((size_t)argc, sizeof *options->lists);
	for (int key; (key = cli_next(&cli, argc, argv)) != -1;) {
		switch (key) {
		case 's':
			options->mode = MERGE_SUM;
			break;
		case 'f':
			options->lists[options->list_count++] = optarg;
			break;
		case 'o':
			options->output = optarg;
			break;
		case OPTION_LINES:
			options->lines = true;
			break;
		case OPTION_WITH_LINES:
			options->with_lines = true;
			break;
		case OPTION_VOTE:
			options->vote = true;
			break;
		case OPTION_POLICY:
			options->vote = true;
			options->policy = optarg;
			break;
		case OPTION_GIT:
			options->vote = options->git = true;
			break;
		case OPTION_OUTPUT_DIR:
			options->directory = optarg;
			break;
		}
	}
	if (options->vote && options->mode == MERGE_SUM)
		cli_usage_error(&cli, "--sum excludes --vote, --policy and --git");
	if (options->lines && options->mode == MERGE_SUM)
		cli_usage_error(&cli, "--sum excludes --lines");
	if (options->with_lines && (!options->directory || options->lines))
		cli_usage_error(&cli, "--with-lines needs --output-dir, and excludes --lines");
	if (options->git && (options->list_count || argc - optind > 1))
		cli_usage_error(&cli, "--git reads one listing, and no other files");
	if (options->directory && (!options->git || options->output || !*options->directory))
		cli_usage_error(&cli,
				"--output-dir needs a directory and --git, and excludes --output");
}

/* Frees the files. */
static bool add_inputs(struct merge_files *files, const struct options *options, char **operands,
		       struct error *error)
{
	bool ok = *operands || options->list_count || merge_files_add(files, NULL, error);

	for (size_t i = 0; ok && i < options->list_count; i++)
		ok = merge_files_add_list(files, options->lists[i], error);
	for (; ok && *operands; operands++)
		ok = merge_files_add(files, *operands, error);
	ok = ok && merge_files_flush(files, error);
	merge_files_free(files);
	return ok;
}

static bool load_policy(struct policy *policy, const char *path, struct error *error)
{
	struct input *input = input_open(path, error);
	const bool ok = input && policy_read(policy, input, error);

	input_close(input);
	return ok;
}

/* The spool is NULL unless there is a vote. */
static void merge_operands(const struct options *options, char **operands,
			   const struct policy *policy, FILE *spool, struct error *error)
{
	struct names names = {0};
	struct merge merge;
	struct votes votes;

	merge_init(&merge, options->mode, &names);
	votes_init(&votes, &names, spool);

	bool ok = add_inputs(merge_files_new(&merge, spool ? &votes : NULL), options, operands,
			     error);

	if (ok && spool)
		ok = voting_merge(&merge, &votes, &policy->voting, error) &&
		     (merge.result.frame_count || fail(error, VOTING_LEFT_NOTHING));
	else if (ok)
		ok = merge_finish(&merge, error);
	if (ok) {
		misfits_warn(&merge.overlaps, &names);
		profile_save(&merge.result, options->output, error);
	}
	votes_release(&votes);
	merge_release(&merge);
	names_release(&names);
}

static void merge_lines(const struct options *options, char **operands, const struct policy *policy,
			FILE *spool, struct error *error)
{
	struct names names = {0};
	struct line_votes lines;
	struct overlaps overlaps = {0};
	struct profile result;

	line_votes_init(&lines, &names, spool);
	profile_init(&result, &names);
	if (add_inputs(merge_files_for_lines(&lines), options, operands, error) &&
	    line_consensus_make(&result, &lines, options->vote ? &policy->voting : NULL, error) &&
	    votes_find_overlaps(&lines.votes, &overlaps, error)) {
		misfits_warn(&overlaps, &names);
		if (lines.without_lines)
			diag_warn("left out %zu profile%s without true lines; see offsets in "
				  "profdata(5)",
				  lines.without_lines, lines.without_lines == 1 ? "" : "s");
		if (result.frame_count || fail(error, LINES_LEFT_NOTHING))
			profile_save(&result, options->output, error);
	}
	overlaps_release(&overlaps);
	profile_release(&result);
	line_votes_release(&lines);
	names_release(&names);
}

static void merge_listing(const struct options *options, char **operands,
			  const struct policy *policy, FILE *spool, struct error *error)
{
	const enum rebuild_kind kind = options->with_lines ? REBUILD_BOTH
				       : options->lines	   ? REBUILD_LINES
							   : REBUILD_CONSENSUS;
	struct batch_reader reader = {0};
	const bool ok = rebuild_open(&reader, *operands, options->policy ? policy : NULL);

	if (ok && options->directory) {
		/* A caller counts the lines to show progress. */
		setlinebuf(stdout);
		rebuild_all(&reader, kind, spool, options->directory, stdout);
	} else if (ok) {
		rebuild_one(&reader, kind, spool, options->output);
	}
	batch_reader_finish(&reader, error);
}

int main(int argc, char **argv)
{
	struct options options = {0};
	struct error error = {0};
	struct policy policy;
	FILE *spool = NULL;

	parse_options(&options, argc, argv);
	policy_set_defaults(&policy);
	if ((!options.policy || load_policy(&policy, options.policy, &error)) &&
	    ((!options.vote && !options.lines) || (spool = temporary_file(&error))))
		(options.git	 ? merge_listing
		 : options.lines ? merge_lines
				 : merge_operands)(&options, argv + optind, &policy, spool, &error);
	if (spool)
		fclose(spool);
	free(options.lists);
	return cli_finish(&error);
}
