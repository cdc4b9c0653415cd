/* The C side of profiledb(1), which alone runs it: checking, listing and preparing submissions. */
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/limits.h"
#include "base/output.h"
#include "base/paths.h"
#include "base/text.h"
#include "cli/cli.h"
#include "database/check.h"
#include "database/lookup.h"
#include "database/prepare.h"
#include "database/rebuild.h"
#include "database/series.h"
#include "database/submission.h"
#include "database/tree-edit.h"
#include "database/unpack.h"
#include "profile/write.h"
#include "report/database-status.h"
#include "report/regression.h"

/* Messages name it as the database does. */
static bool load_policy(struct policy *policy, const char *path, struct error *error)
{
	struct input *file = input_open(path, error);

	if (!file)
		return false;

	size_t length;
	const unsigned char *bytes = input_peek(file, 2 * LIMIT_METADATA_BYTES, &length);
	const bool ok = input_ok(file, error) && policy_parse(policy, bytes, length, error);

	input_close(file);
	return ok;
}

/* The arguments are POLICY LISTING. */
static bool open_reader(struct batch_reader *reader, char **arguments)
{
	return load_policy(&reader->policy, arguments[0], &reader->error) &&
	       listing_read(&reader->listing, arguments[1], &reader->error) &&
	       batch_reader_start(reader);
}

static void check_files(struct batch_reader reader, char **arguments, struct error *error)
{
	setlinebuf(stdout);
	if (open_reader(&reader, arguments))
		check_items(&reader, arguments[2], stdout);
	if (reader.faults)
		error_set(error, STATUS_BAD_INPUT, "%zu fault%s found%s", reader.faults,
			  reader.faults == 1 ? "" : "s",
			  reader.of_lines	? " on the lines branch"
			  : reader.of_consensus ? " on the consensus branch"
						: "");
	batch_reader_finish(&reader, error);
}

static void check(char **arguments, struct error *error)
{
	check_files((struct batch_reader){0}, arguments, error);
}

static void check_changes(char **arguments, struct error *error)
{
	/* One fault refuses a submitter's whole push, so it need not be named for every path. */
	check_files((struct batch_reader){.of_changes = true, .skips_repeats = arguments[2]},
		    arguments, error);
}

static void check_consensus(char **arguments, struct error *error)
{
	check_files((struct batch_reader){.of_consensus = true}, arguments, error);
}

static void check_lines(char **arguments, struct error *error)
{
	check_files((struct batch_reader){.of_consensus = true, .of_lines = true}, arguments,
		    error);
}

static void list(char **arguments, struct error *error)
{
	struct batch_reader reader = {.without_profiles = true};

	if (open_reader(&reader, arguments))
		check_and_list_items(&reader, stdout);
	batch_reader_finish(&reader, error);
}

static void write_regressions(struct submission_set *set, const struct annotations *changes,
			      bool as_json, FILE *stream)
{
	struct table table = {.as_json = as_json};
	struct string_list worse = {0};
	struct buffer names = {0};

	regression_check(&table, set, changes, &worse);
	if (!set->reader->error.status)
		table_write(&table, stream);
	for (size_t i = 0; i < worse.count; i++)
		buffer_printf(&names, "%s%s", i ? ", " : "", worse.items[i]);
	if (worse.count && !set->reader->error.status)
		error_set(&set->reader->error, STATUS_BAD_INPUT,
			  "clearly worse than under the earlier consensus: %s", names.text);
	buffer_release(&names);
	string_list_release(&worse);
	table_release(&table);
}

/* The arguments are POLICY LISTING ANNOTATIONS json|text. */
static void report(void (*write_report)(struct submission_set *, const struct annotations *, bool,
					FILE *),
		   char **arguments, struct error *error)
{
	struct annotations annotations = {0};
	struct batch_reader reader = {0};
	struct submission_set set;
	struct policy policy;
	FILE *spool = temporary_file(error);

	if (spool && load_policy(&policy, arguments[0], error) &&
	    annotations_read(&annotations, arguments[2], error) &&
	    rebuild_open(&reader, arguments[1], &policy)) {
		submission_set_init(&set, &reader, spool);
		write_report(&set, &annotations, equal(arguments[3], "json"), stdout);
		submission_set_release(&set);
	}
	if (spool)
		fclose(spool);
	annotations_release(&annotations);
	batch_reader_finish(&reader, error);
}

static void status(char **arguments, struct error *error)
{
	report(database_status_write, arguments, error);
}

static void regressions(char **arguments, struct error *error)
{
	report(write_regressions, arguments, error);
}

static void unpack(char **arguments, struct error *error)
{
	struct input *input = input_open(NULL, error);

	if (input)
		unpack_results(input, arguments[0], stdout, error);
	input_close(input);
}

static void edit_tree(char **arguments, struct error *error)
{
	struct input *changes = input_open(NULL, error);

	if (changes)
		tree_edit(arguments[0], changes, arguments[1], stdout, error);
	input_close(changes);
}

static void prepare(char **arguments, struct error *error)
{
	struct policy policy;
	struct preparation preparation = {&policy,	arguments[1], arguments[2],
					  arguments[3], stdout,	      0};
	bool ok = load_policy(&policy, arguments[0], error);

	for (char **file = arguments + 4; ok && *file; file++)
		ok = prepare_file(&preparation, *file, error);
}

/* For a stored submission that has been resolved, and keeps its submitter. */
static void prepare_again(char **arguments, struct error *error)
{
	struct policy policy;
	struct preparation preparation = {&policy, arguments[1], arguments[2], NULL, stdout, 0};

	if (load_policy(&policy, arguments[0], error) && !prepare_file(&preparation, NULL, error))
		error_set(error, error->status, "%s, once it has its symbols", error->message);
}

/* Writes the listing's one submission as a profile, with its metadata in the header. */
static void extract(char **arguments, struct error *error)
{
	struct batch_reader reader = {0};
	struct item item = {0};
	struct names names = {0};
	struct profile profile;

	profile_init(&profile, &names);
	if (open_reader(&reader, arguments) && listing_next(&reader.listing, &item) &&
	    submission_read(&profile, &reader, &item))
		profile_save(&profile, NULL, error);
	else
		error_set(error, STATUS_BAD_INPUT, "the submission is faulty");
	batch_reader_finish(&reader, error);
	profile_release(&profile);
	names_release(&names);
}

/* Puts before each PACKAGE-VERSION[/BINARY] the name that it shares with its synonyms. */
static void synonyms(char **arguments, struct error *error)
{
	char *name = NULL;

	(void)arguments;
	for (size_t size = 0; getline(&name, &size, stdin) > 0;) {
		name[strcspn(name, "\n")] = '\0';

		char *shared = series_drop_from_path(name);

		printf("%s\t%s\n", shared, name);
		free(shared);
	}
	if (ferror(stdin))
		error_set_errno(error, "cannot read a temporary file back");
	free(name);
}

/* Prints those of the releases on standard input that a lookup of the package may try. */
static void predecessors(char **arguments, struct error *error)
{
	struct string_list releases = {0}, tried = {0};
	char *name = NULL;

	for (size_t size = 0; getline(&name, &size, stdin) > 0;)
		string_list_take(&releases, xstrndup(name, strcspn(name, "\n")));
	if (ferror(stdin))
		error_set_errno(error, "cannot read a temporary file back");
	string_list_sort(&releases);
	lookup_releases(&releases, arguments[0], &tried);
	for (size_t i = 0; i < tried.count; i++)
		puts(tried.items[i]);
	string_list_release(&tried);
	string_list_release(&releases);
	free(name);
}

static void settings(char **arguments, struct error *error)
{
	struct policy policy;

	if (load_policy(&policy, arguments[0], error))
		policy_print(&policy, stdout);
}

/* Gives the shell the whole-or-nothing output that the filters have. */
static void copy(char **arguments, struct error *error)
{
	struct output output;
	char bytes[BUFSIZ];

	if (!output_open(&output, arguments[0], error))
		return;
	for (size_t count; (count = fread(bytes, 1, sizeof bytes, stdin));)
		fwrite(bytes, 1, count, output.stream);
	if (ferror(stdin)) {
		error_set_errno(error, "cannot read a temporary file back");
		output_abandon(&output);
	} else {
		output_commit(&output, error);
	}
}

/*
 * The lock stays with the shell's descriptor. Where the file system has none, writers can only
 * fail for each other, since git moves a branch only from the commit that they expect.
 */
static void lock(char **arguments, struct error *error)
{
	(void)arguments;
	(void)error;
	flock(STDIN_FILENO, LOCK_EX);
}

static void version(char **arguments, struct error *error)
{
	(void)arguments;
	(void)error;
	puts(MERGER_VERSION);
}

static const struct {
	const char *name;
	int least_arguments;
	void (*run)(char **arguments, struct error *error);
} jobs[] = {
	{"check", 2, check},			 /* POLICY LISTING */
	{"check-changes", 2, check_changes},	 /* POLICY LISTING [SUBMITTER] */
	{"check-consensus", 2, check_consensus}, /* POLICY LISTING */
	{"check-lines", 2, check_lines},	 /* POLICY LISTING */
	{"copy", 1, copy},			 /* TARGET */
	{"edit-tree", 2, edit_tree},		 /* BASE SCRATCH */
	{"extract", 2, extract},		 /* POLICY LISTING */
	{"list", 2, list},			 /* POLICY LISTING */
	{"lock", 0, lock},			 /* of standard input */
	{"predecessors", 1, predecessors},	 /* PACKAGE[-VERSION] */
	{"prepare", 5, prepare},		 /* POLICY DIRECTORY AS SUBMITTER FILE... */
	{"prepare-again", 3, prepare_again},	 /* POLICY DIRECTORY AS */
	{"regressions", 4, regressions},	 /* POLICY LISTING CHANGES FORMAT */
	{"settings", 1, settings},		 /* POLICY */
	{"status", 4, status},			 /* POLICY LISTING AGES FORMAT */
	{"synonyms", 0, synonyms},		 /* of standard input */
	{"unpack", 1, unpack},			 /* PREFIX */
	{"version", 0, version},
};

int main(int argc, char **argv)
{
	struct error error = {0};

	cli_set_program("profiledb");
	for (size_t i = 0; i < COUNT_OF(jobs); i++) {
		if (argc >= 2 + jobs[i].least_arguments && equal(argv[1], jobs[i].name)) {
			jobs[i].run(argv + 2, &error);
			return cli_finish(&error);
		}
	}
	diag_warn("this program is a part of profiledb(1); run that instead");
	return STATUS_BAD_USAGE;
}
