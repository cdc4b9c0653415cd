#include "database/policy.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/limits.h"
#include "base/number.h"
#include "base/text.h"
#include "database/json-file.h"

struct setting {
	const char *name;
	size_t offset;
	unsigned decimals;
	uint64_t initial, least, most;
};

#define FIELD(name) #name, offsetof(struct policy, name)
#define VOTING_FIELD(name) #name, offsetof(struct policy, voting.name)

/* Changing a default changes every database that relies on it: raise MERGER_REVISION. */
static const struct setting settings[] = {
	{FIELD(format), 0, DATABASE_FORMAT, 1, DATABASE_FORMAT},
	{VOTING_FIELD(max_weight), WEIGHT_DECIMALS, 4 * WEIGHT_ONE, 1, WEIGHT_MAX},
	{VOTING_FIELD(max_submitter_weight), WEIGHT_DECIMALS, 8 * WEIGHT_ONE, 1, WEIGHT_MAX},
	{FIELD(max_profile_bytes), 0, 64 << 20, 1, INT32_MAX},
	{FIELD(max_profile_graph), 0, 2000000, 1, INT32_MAX},
	{FIELD(max_metadata_bytes), 0, 64 << 10, 2, LIMIT_METADATA_BYTES},
	{FIELD(max_push_submissions), 0, 1000, 1, 1000000},
	{VOTING_FIELD(max_consensus_functions), 0, 100000, 1, INT32_MAX},
	{VOTING_FIELD(max_consensus_edges), 0, 1000000, 0, INT32_MAX},
	{VOTING_FIELD(max_consensus_bytes), 0, 64 << 20, 1024, INT32_MAX},
	{VOTING_FIELD(max_lines_bytes), 0, 64 << 20, 0, INT32_MAX},
	{FIELD(max_age_days), 0, 730, 0, 100000},
	{FIELD(keep_newest), 0, 3, 0, 1000000},
	{FIELD(compact_profiles), 0, 0, 0, 1},
};

static bool refuse_value(const struct setting *setting, const char *text, struct error *error)
{
	struct buffer range = {0};

	buffer_add_fixed(&range, setting->least, setting->decimals);
	buffer_add_string(&range, " to ");
	buffer_add_fixed(&range, setting->most, setting->decimals);
	error_set(error, STATUS_BAD_INPUT, "%s must be a %snumber from %s, not %.60s",
		  setting->name, setting->decimals ? "" : "whole ", range.text, text);
	buffer_release(&range);
	return false;
}

static bool read_setting(struct policy *policy, const struct setting *setting, const json_t *value,
			 struct error *error)
{
	uint64_t *number = (void *)((char *)policy + setting->offset);

	*number = setting->initial;
	if (!value)
		return true;

	char *text = json_file_text(value);
	const char *at = text;
	const bool ok = ((setting->decimals || !strpbrk(text, ".e")) &&
			 scan_fixed(&at, setting->decimals, number) && *number >= setting->least &&
			 *number <= setting->most) ||
			refuse_value(setting, text, error);

	free(text);
	return ok;
}

static bool read_settings(struct policy *policy, json_t *object, struct error *error)
{
	const json_int_t format = json_integer_value(json_object_get(object, "format"));

	if (format > DATABASE_FORMAT)
		return fail(error,
			    "database format %" JSON_INTEGER_FORMAT " is newer than format %d, "
			    "which this release reads; upgrade profiledb",
			    format, DATABASE_FORMAT);
	for (const struct setting *at = settings; at < settings + COUNT_OF(settings); at++) {
		if (!read_setting(policy, at, json_object_get(object, at->name), error))
			return false;
		json_object_del(object, at->name);
	}
	/* A misspelt limit must not leave the default in force unnoticed. */
	return !json_object_size(object) ||
	       fail(error, "there is no setting '%.60s'; profiledb(5) lists them",
		    json_object_iter_key(json_object_iter(object)));
}

bool policy_read(struct policy *policy, struct input *input, struct error *error)
{
	json_t *object = json_file_read(input, error);
	const bool ok = object && (read_settings(policy, object, error) ||
				   fail(error, "%s: %s", input_name(input), error->message));

	json_decref(object);
	return ok;
}

bool policy_parse(struct policy *policy, const void *text, size_t length, struct error *error)
{
	struct input *input = input_from_memory("policy.json", text, length);
	const bool ok = policy_read(policy, input, error);

	input_close(input);
	return ok;
}

void policy_set_defaults(struct policy *policy)
{
	for (const struct setting *at = settings; at < settings + COUNT_OF(settings); at++)
		read_setting(policy, at, NULL, NULL);
}

void policy_print(const struct policy *policy, FILE *stream)
{
	struct buffer text = {0};

	for (const struct setting *at = settings; at < settings + COUNT_OF(settings); at++) {
		const uint64_t *number = (const void *)((const char *)policy + at->offset);

		buffer_printf(&text, "%s ", at->name);
		buffer_add_fixed(&text, *number, at->decimals);
		buffer_add_char(&text, '\n');
	}
	fputs(text.text, stream);
	buffer_release(&text);
}
