#include "database/submission.h"

#include <inttypes.h>

#include "base/number.h"
#include "base/text.h"
#include "database/json-file.h"
#include "database/limited-read.h"
#include "database/path.h"
#include "database/tree-check.h"
#include "profile/read.h"

static void read_metadata(struct meta *meta, struct batch_reader *reader, const struct entry *entry)
{
	struct input *input = batch_reader_open(reader, entry);
	struct error error = {0};

	if (input && !metadata_read(meta, input, &error))
		batch_reader_take_error(reader, &error);
	input_close(input);
}

static void read_profile(struct profile *profile, struct batch_reader *reader,
			 const struct entry *entry)
{
	struct input *input = batch_reader_open(reader, entry);
	struct error error = {0};

	if (input && !(limited_read_submission(profile, input, &reader->policy, &error) &&
		       profile_expect_end(input, &error)))
		batch_reader_take_error(reader, &error);
	input_close(input);
	/* Reviewers and the hook look for these in metadata.json, so nothing else may give them. */
	meta_remove(&profile->meta, "weight");
	meta_remove(&profile->meta, "submitter");
}

bool submission_is_named_unresolved(const struct item *item)
{
	for (size_t i = 0; i < item->count; i++)
		if (ends_with(item->entries[i].path, UNRESOLVED_SUFFIX))
			return true;
	return false;
}

bool submission_read(struct profile *profile, struct batch_reader *reader, const struct item *item)
{
	const size_t faults = reader->faults;
	const struct contents contents = tree_check_item(reader, item);
	struct meta metadata = {0};

	read_metadata(&metadata, reader, contents.text);
	if (submission_is_named_unresolved(item))
		meta_set_string(&metadata, "symbols", "none");
	/* A header alone may not say so, since list and resolve do not read every profile. */
	profile->may_be_unresolved = meta_unresolved(&metadata);
	read_profile(profile, reader, contents.profile);
	if (profile->meta.bytes > reader->policy.max_metadata_bytes)
		batch_reader_fault(reader,
				   "%s: the profile's header is larger than max_metadata_bytes",
				   item->path);
	meta_update(&profile->meta, &metadata);
	meta_release(&metadata);
	return reader->faults == faults && !reader->error.status;
}

bool submission_check_weight(const struct meta *meta, const struct policy *policy,
			     struct error *error)
{
	struct buffer largest = {0};

	if (!meta_get(meta, "weight") || meta_weight(meta) <= policy->voting.max_weight)
		return true;
	buffer_add_fixed(&largest, policy->voting.max_weight, WEIGHT_DECIMALS);
	error_set(error, STATUS_BAD_INPUT, "weight %s is above this database's max_weight of %s",
		  meta_weight(meta) == WEIGHT_MAX ? "1000000 or more" : meta_get(meta, "weight"),
		  largest.text);
	buffer_release(&largest);
	return false;
}
