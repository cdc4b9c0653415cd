/*
 * What profiledb reads. The input goes to each reader of a single file. Then it is split at form
 * feeds into a policy and files, each with its path on its first line, and goes through every job
 * as a branch would. No consensus may fail to parse, or exceed the policy's limits.
 */
#include <string.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "database/check.h"
#include "database/json-file.h"
#include "database/prepare.h"
#include "database/rebuild.h"
#include "database/unpack.h"
#include "fuzz.h"
#include "profile/read.h"

enum {
	MOST_FILES = 16
};

static char directory[] = "/tmp/profiledb-fuzz.XXXXXX", *prefix;

static void remove_directory(void)
{
	char *command = xasprintf("rm -rf %s", directory);

	if (system(command) != 0)
		abort();
	free(command);
}

static bool read_policy(struct policy *policy, const void *text, size_t length)
{
	struct input *input = input_from_memory("policy.json", text, length);
	struct error error = {0};
	const bool ok = policy_read(policy, input, &error);

	error_release(&error);
	input_close(input);
	return ok;
}

static void read_alone(const uint8_t *data, size_t size, const struct policy *policy)
{
	struct preparation preparation = {policy, directory, "", "alice", fuzz_sink(), 0};
	struct input *input = input_from_memory("metadata.json", data, size);
	struct listing listing = {0};
	struct error error = {0};
	struct meta meta = {0};

	metadata_read(&meta, input, &error);
	input_close(input);
	input = input_from_memory("results", data, size);
	unpack_results(input, prefix, fuzz_sink(), &error);
	input_close(input);
	listing_read(&listing, fuzz_file(data, size), &error);
	prepare_file(&preparation, fuzz_file(data, size), &error);
	listing_release(&listing);
	meta_release(&meta);
	error_release(&error);
}

/* Plays git: a file's object is named by its number. */
static void open_branch(struct batch_reader *reader, char **files, size_t count,
			struct buffer *blobs)
{
	struct buffer text = {0};
	char *requests;
	size_t length;

	buffer_add_string(&text, "100644 blob 0 0\tREADME\n");
	for (size_t i = 1; i < count; i++)
		buffer_printf(&text, "100644 blob %zu %zu\t%.*s\n", i,
			      strlen(strchrnul(files[i], '\n')), (int)strcspn(files[i], "\n"),
			      files[i]);

	listing_read(&reader->listing, fuzz_file((const uint8_t *)text.text, text.length),
		     &reader->error);

	FILE *stream = open_memstream(&requests, &length);

	batch_reader_write_requests(reader, stream);
	fclose(stream);
	for (char *at = requests; *at; at++) {
		const size_t i = strtoul(at, &at, 10);
		const char *content = i ? strchrnul(files[i], '\n') : "";

		buffer_printf(blobs, "%zu blob %zu\n%s\n", i, strlen(content), content);
	}
	reader->blobs = input_from_memory("git", blobs->text, blobs->length);
	free(requests);
	buffer_release(&text);
}

static void check_consensus(const char *file, const struct policy *policy, bool lines)
{
	struct error error = {0};
	struct names names = {0};
	struct profile profile;
	struct input *input = input_open(file, &error);

	profile_init(&profile, &names);
	if (!input || !profile_read(&profile, input, &error) ||
	    input_offset(input) >
		    (lines ? policy->voting.max_lines_bytes : policy->voting.max_consensus_bytes) ||
	    (!lines && profile.frame_count > policy->voting.max_consensus_functions))
		abort();
	input_close(input);
	profile_release(&profile);
	names_release(&names);
}

static void rebuild(struct batch_reader *reader, bool lines)
{
	char *results;
	size_t length;
	FILE *stream = open_memstream(&results, &length);
	FILE *spool = tmpfile();

	rebuild_all(reader, lines ? REBUILD_LINES : REBUILD_BOTH, spool, prefix, stream);
	fclose(spool);
	fclose(stream);
	for (char *rest = results, *line; *(line = strsep(&rest, "\n"));)
		if (*line != '-')
			check_consensus(strsep(&line, "\t"), &reader->policy, lines);
	free(results);
}

static void run_jobs(const struct policy *policy, char **files, size_t count)
{
	for (int job = 0; job < 5; job++) {
		struct batch_reader reader = {
			.policy = *policy, .without_profiles = job == 0, .of_consensus = job == 2};
		struct buffer blobs = {0};

		open_branch(&reader, files, count, &blobs);
		if (job == 0)
			check_and_list_items(&reader, fuzz_sink());
		else if (job <= 2)
			check_items(&reader, "alice", fuzz_sink());
		else
			rebuild(&reader, job == 4);
		/* Nothing stored may pass for a failure of the system. */
		if (reader.error.status || !input_at_end(reader.blobs))
			abort();
		batch_reader_finish(&reader, NULL);
		buffer_release(&blobs);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (!size)
		return 0;
	if (!prefix) {
		prefix = xasprintf("%s/result", mkdtemp(directory));
		atexit(remove_directory);
	}

	char *text = xstrndup((const char *)data, size), *rest = text, *files[MOST_FILES];
	struct policy policy;
	size_t count = 0;

	while (rest && count < MOST_FILES)
		files[count++] = strsep(&rest, "\f");
	if (!read_policy(&policy, files[0], strlen(files[0])))
		read_policy(&policy, "{}", 2);
	read_alone(data, size, &policy);
	run_jobs(&policy, files, count);
	free(text);
	return 0;
}
