/* The C side of profiledb(1), which alone runs it: everything that needs a profile or JSON read. */
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/limits.h"
#include "base/output.h"
#include "base/text.h"
#include "cli/cli.h"
#include "database/check.h"
#include "database/prepare.h"
#include "database/rebuild.h"

/* Messages name it as the database does. */
static bool load_policy(struct policy *policy, const char *path, struct error *error)
{
	struct input *file = input_open(path, error);

	if (!file)
		return false;

	size_t length;
	const unsigned char *bytes = input_peek(file, 2 * LIMIT_METADATA_BYTES, &length);
	struct input *named = input_from_memory("policy.json", bytes, length);
	const bool ok = input_ok(file, error) && policy_read(policy, named, error);

	input_close(named);
	input_close(file);
	return ok;
}

/* The arguments are POLICY LISTING. Unless the reader is quiet, blobs come on standard input. */
static bool open_reader(struct reader *reader, char **arguments)
{
	FILE *stream = fopen(arguments[1], "r");

	if (!stream)
		return fail_errno(&reader->error, "%s: cannot open", arguments[1]);

	const bool ok = load_policy(&reader->policy, arguments[0], &reader->error) &&
			listing_read(&reader->listing, stream, &reader->error) &&
			(reader->quiet || (reader->blobs = input_open(NULL, &reader->error)));

	fclose(stream);
	return ok;
}

static void close_reader(struct reader *reader, struct error *error)
{
	if (reader->error.status)
		error_set(error, reader->error.status, "%s", reader->error.message);
	reader_release(reader);
}

static void request_files(struct reader reader, char **arguments, struct error *error)
{
	reader.quiet = true;
	if (open_reader(&reader, arguments))
		db_request(&reader, stdout);
	close_reader(&reader, error);
}

static void request(char **arguments, struct error *error)
{
	request_files((struct reader){0}, arguments, error);
}

static void request_consensus(char **arguments, struct error *error)
{
	request_files((struct reader){.of_consensus = true}, arguments, error);
}

static void request_metadata(char **arguments, struct error *error)
{
	request_files((struct reader){.without_profiles = true}, arguments, error);
}

static void check_files(struct reader reader, char **arguments, struct error *error)
{
	setlinebuf(stdout);
	if (open_reader(&reader, arguments))
		db_check(&reader, arguments[2], stdout);
	if (reader.faults)
		error_set(error, STATUS_BAD_INPUT, "%zu fault%s found%s", reader.faults,
			  reader.faults == 1 ? "" : "s",
			  reader.of_consensus ? " on the consensus branch" : "");
	close_reader(&reader, error);
}

static void check(char **arguments, struct error *error)
{
	check_files((struct reader){0}, arguments, error);
}

static void check_changes(char **arguments, struct error *error)
{
	check_files((struct reader){.of_changes = true}, arguments, error);
}

static void check_consensus(char **arguments, struct error *error)
{
	check_files((struct reader){.of_consensus = true}, arguments, error);
}

static void list(char **arguments, struct error *error)
{
	struct reader reader = {.without_profiles = true};

	if (open_reader(&reader, arguments))
		db_list(&reader, stdout);
	close_reader(&reader, error);
}

static void merge(char **arguments, struct error *error)
{
	struct reader reader = {0};

	setlinebuf(stdout);
	if (open_reader(&reader, arguments))
		db_rebuild(&reader, arguments[1], stdout);
	close_reader(&reader, error);
}

static void unpack(char **arguments, struct error *error)
{
	struct input *input = input_open(NULL, error);

	if (input)
		db_unpack(input, arguments[0], stdout, error);
	input_close(input);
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
	{"check", 2, check},			     /* POLICY LISTING */
	{"check-changes", 2, check_changes},	     /* POLICY LISTING [SUBMITTER] */
	{"check-consensus", 2, check_consensus},     /* POLICY LISTING */
	{"copy", 1, copy},			     /* TARGET */
	{"list", 2, list},			     /* POLICY LISTING */
	{"lock", 0, lock},			     /* of standard input */
	{"merge", 2, merge},			     /* POLICY LISTING */
	{"prepare", 5, prepare},		     /* POLICY DIRECTORY AS SUBMITTER FILE... */
	{"request", 2, request},		     /* POLICY LISTING */
	{"request-consensus", 2, request_consensus}, /* POLICY LISTING */
	{"request-metadata", 2, request_metadata},   /* POLICY LISTING */
	{"settings", 1, settings},		     /* POLICY */
	{"unpack", 1, unpack},			     /* PREFIX */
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
