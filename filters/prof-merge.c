/* Merge many profiles into one. */
#include <stdlib.h>

#include "base/alloc.h"
#include "cli/cli.h"
#include "merge/parallel-read.h"
#include "profile/write.h"

static const struct cli_option option_table[] = {
	{'s', "sum", NULL, "add up runs of one build, as llvm-profdata does"},
	{'f', "files-from", "LIST", "also merge the files that LIST names, one to a line"},
	CLI_OUTPUT_OPTION,
	{0},
};

static const struct cli cli = {
	.name = "prof-merge",
	.usage = "[--sum] [--files-from LIST] [-o FILE] [FILE...]",
	.summary = "Merge profiles into their consensus, or add them up.",
	.options = option_table,
};

struct options {
	enum merge_mode mode;
	const char **lists;
	size_t list_count;
	const char *output;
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
		}
	}
}

static bool add_inputs(struct merge *merge, const struct options *options, char **operands,
		       struct error *error)
{
	struct merge_files *files = merge_files_new(merge);
	bool ok = *operands || options->list_count || merge_files_add(files, NULL, error);

	for (size_t i = 0; ok && i < options->list_count; i++)
		ok = merge_files_add_list(files, options->lists[i], error);
	for (; ok && *operands; operands++)
		ok = merge_files_add(files, *operands, error);
	ok = ok && merge_files_flush(files, error);
	merge_files_free(files);
	return ok;
}

int main(int argc, char **argv)
{
	struct options options = {0};
	struct error error = {0};
	struct names names = {0};
	struct merge merge;

	parse_options(&options, argc, argv);
	merge_init(&merge, options.mode, &names);
	if (add_inputs(&merge, &options, argv + optind, &error) && merge_finish(&merge, &error))
		profile_save(&merge.result, options.output, &error);
	merge_release(&merge);
	names_release(&names);
	free(options.lists);
	return cli_finish(&error);
}
