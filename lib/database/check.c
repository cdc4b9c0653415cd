#include "database/check.h"

#include <stdlib.h>

#include "base/number.h"
#include "base/text.h"
#include "database/installed-name.h"
#include "database/limited-read.h"
#include "database/path.h"
#include "database/reserved-names.h"
#include "database/submission.h"
#include "database/tree-check.h"
#include "merge/line-reader.h"
#include "profile/read.h"

/* Uses the lookup's parser, so that what passes here cannot fail a link. */
static bool check_aliases(struct input *input, struct error *error)
{
	struct string_list binaries = {0};
	const bool ok = installed_name_read_aliases(input, "", "", &binaries, error);

	string_list_release(&binaries);
	return ok;
}

static bool read_lines(struct profile *profile, struct input *input, struct error *error)
{
	return profile_read(profile, input, error) &&
	       (has_true_lines(&profile->meta) ||
		fail(error, "%s: its offsets are not \"lines\"", input_name(input)));
}

static void check_consensus(struct batch_reader *reader, const struct entry *entry)
{
	struct input *input = batch_reader_open(reader, entry);
	struct error error = {0};
	struct names names = {0};
	struct profile profile;

	profile_init(&profile, &names);
	if (input &&
	    !(reader->of_lines ? read_lines(&profile, input, &error)
			       : limited_read_consensus(&profile, input, &reader->policy, &error)))
		batch_reader_take_error(reader, &error);
	profile_release(&profile);
	names_release(&names);
	input_close(input);
}

static void check_lone_file(struct batch_reader *reader, const struct item *item)
{
	const struct contents contents = tree_check_item(reader, item);
	struct input *input = batch_reader_open(reader, contents.text);
	struct error error = {0};

	/* policy.json has been read already, as the policy. */
	if (input && equal(item->path, "aliases") && !check_aliases(input, &error))
		batch_reader_take_error(reader, &error);
	input_close(input);
	if (contents.profile)
		check_consensus(reader, contents.profile);
}

/*
 * A database may hold a reserved name from before it was refused. That must not keep its consensus
 * from being pushed, nor fail every check if it troubles only Windows.
 */
static void check_reserved(struct batch_reader *reader, const struct item *item)
{
	for (const struct entry *at = item->entries; at < item->entries + item->count; at++) {
		const char *fault = reserved_fault(at->path);

		if (!fault)
			continue;
		if (!reader->of_consensus && (reader->of_changes || reserved_by_git(at->path)))
			batch_reader_fault(reader, "%s: %s", at->path, fault);
		else
			diag_warn("%s: warning: %s", at->path, fault);
		return;
	}
}

static void check_submitter(struct batch_reader *reader, const char *path, const struct meta *meta,
			    const char *submitter)
{
	char *claimed = meta_get_string(meta, "submitter");

	if (!*submitter && claimed)
		batch_reader_fault(
			reader,
			"%s/metadata.json: names a submitter, but the server does not know "
			"who you are; leave that out",
			path);
	else if (*submitter && (!claimed || !equal(claimed, submitter)))
		batch_reader_fault(
			reader,
			"%s/metadata.json: needs \"submitter\": \"%s\", as the server knows "
			"you; profiledb submit takes it from --submitter or git config "
			"profiledb.submitter",
			path, submitter);
	free(claimed);
}

static void check_submission(struct batch_reader *reader, const struct item *item,
			     const char *submitter)
{
	struct error error = {0};
	struct names names = {0};
	struct profile profile;

	profile_init(&profile, &names);
	if (submission_read(&profile, reader, item) && submitter)
		check_submitter(reader, item->path, &profile.meta, submitter);
	if (submitter && meta_unresolved(&profile.meta) && !submission_is_named_unresolved(item))
		batch_reader_fault(reader,
				   "%s: an unresolved profile must be named NAME" UNRESOLVED_SUFFIX
				   "; submit it with a newer profiledb",
				   item->path);
	if (!submission_check_weight(&profile.meta, &reader->policy, &error))
		batch_reader_fault(reader, "%s/metadata.json: %s", item->path, error.message);
	error_release(&error);
	profile_release(&profile);
	names_release(&names);
}

void check_items(struct batch_reader *reader, const char *submitter, FILE *stream)
{
	for (struct item item = {0};
	     !reader->error.status && listing_next(&reader->listing, &item);) {
		const bool is_submission = item.is_submission && !reader->of_consensus;

		check_reserved(reader, &item);
		if (is_submission)
			check_submission(reader, &item, submitter);
		else
			check_lone_file(reader, &item);
		if (is_submission || reader->of_consensus)
			fprintf(stream, "%s\n", item.path);
	}
}

static void add_column(struct buffer *line, const struct meta *meta, const char *key)
{
	char *text = meta_get_string(meta, key);

	for (char *at = text; at && (at = strchr(at, '\t'));)
		*at = ' ';
	buffer_add_char(line, '\t');
	buffer_add_printable(line, text && *text ? text : "-");
	free(text);
}

static void list_submission(struct batch_reader *reader, const struct item *item, FILE *stream)
{
	struct buffer line = {0};
	struct profile profile;

	profile_init(&profile, NULL);
	buffer_add_printable(&line, item->path);
	buffer_add_char(&line, '\t');
	if (submission_read(&profile, reader, item))
		buffer_add_fixed(&line, meta_weight(&profile.meta), WEIGHT_DECIMALS);
	else
		buffer_add_char(&line, '-');
	add_column(&line, &profile.meta, "architecture");
	add_column(&line, &profile.meta, "submitter");
	if (meta_unresolved(&profile.meta))
		buffer_add_string(&line, "\tunresolved");
	if (!reader->error.status)
		fprintf(stream, "%s\n", line.text);
	buffer_release(&line);
	profile_release(&profile);
}

void check_and_list_items(struct batch_reader *reader, FILE *stream)
{
	for (struct item item = {0};
	     !reader->error.status && listing_next(&reader->listing, &item);) {
		if (item.is_submission)
			list_submission(reader, &item, stream);
		else
			check_lone_file(reader, &item);
	}
}
