#include "database/prepare.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/output.h"
#include "base/text.h"
#include "database/json-file.h"
#include "database/limited-read.h"
#include "database/path.h"
#include "database/reserved-names.h"
#include "database/submission.h"
#include "profile/read.h"
#include "profile/write.h"

static bool check_size(const char *what, uint64_t size, uint64_t limit, struct error *error)
{
	return size <= limit || fail(error,
				     "%" PRIu64 " bytes of %s is larger than this database's "
				     "max_%s_bytes of %" PRIu64,
				     size, what, what, limit);
}

/* Reading it back as check will is the surest way to store nothing that check refuses. */
static bool check_metadata(const char *json, const struct policy *policy, struct error *error)
{
	struct input *input = input_from_memory("its metadata", json, strlen(json));
	struct meta meta = {0};
	const bool ok =
		check_size("metadata", strlen(json) + 1, policy->max_metadata_bytes, error) &&
		metadata_read(&meta, input, error) && submission_check_weight(&meta, policy, error);

	meta_release(&meta);
	input_close(input);
	return ok;
}

static bool save_metadata(const struct preparation *preparation, struct meta *meta,
			  struct error *error)
{
	if (!meta_get(meta, "weight"))
		meta_set(meta, "weight", "1.0");
	if (preparation->submitter)
		meta_remove(meta, "submitter");
	if (preparation->submitter && *preparation->submitter)
		meta_set_string(meta, "submitter", preparation->submitter);

	char *path = xasprintf("%s/%zu.json", preparation->directory, preparation->count);
	char *json = meta_to_json(meta);
	struct output output;
	bool ok = check_metadata(json, preparation->policy, error) &&
		  output_open(&output, path, error);

	if (ok) {
		fprintf(output.stream, "%s\n", json);
		ok = output_commit(&output, error);
	}
	free(json);
	free(path);
	return ok;
}

/*
 * Saves the profile without its header, so that copies are one git object whatever their keys.
 * Addresses mean nothing without their build, so an unresolved profile keeps what says that.
 */
static bool save_body(const struct preparation *preparation, const struct profile *profile,
		      struct error *error)
{
	char *path = xasprintf("%s/%zu.profdata", preparation->directory, preparation->count);
	struct profile body = *profile;
	struct stat status;

	body.meta = (struct meta){0};
	if (meta_unresolved(&profile->meta)) {
		meta_set_string(&body.meta, "symbols", "none");
		if (meta_get(&profile->meta, "buildid"))
			meta_set(&body.meta, "buildid", meta_get(&profile->meta, "buildid"));
	}

	const bool saved = preparation->policy->compact_profiles
				   ? profile_save_compact(&body, path, error)
				   : profile_save(&body, path, error);
	const bool ok = saved && (stat(path, &status) == 0 || fail_errno(error, "%s", path)) &&
			check_size("profile", (uint64_t)status.st_size,
				   preparation->policy->max_profile_bytes, error);

	meta_release(&body.meta);
	free(path);
	return ok;
}

/* A stored profile is named after its profiler, since the user's own file name may be private. */
static char *stored_name(const struct meta *meta)
{
	char *profiler = meta_get_string(meta, "profiler");
	const char *suffix = meta_unresolved(meta) ? UNRESOLVED_SUFFIX : ".profdata";
	char *name = xasprintf("%s%s", profiler ? profiler : "", suffix);

	free(profiler);
	if (!file_name_fault(name) && !reserved_fault(name))
		return name;
	free(name);
	return xasprintf("profile%s", suffix);
}

static void add_to_manifest(const struct preparation *preparation, const struct meta *meta,
			    const char *binary, const char *uuid, const char *source)
{
	struct buffer shown = {0};
	char *name = stored_name(meta);

	buffer_add_printable(&shown, source);
	fprintf(preparation->manifest, "%zu\t%s/%s/%s\t%s\n", preparation->count, binary, uuid,
		name, shown.text);
	buffer_release(&shown);
	free(name);
}

static bool prepare_profile(struct preparation *preparation, struct profile *profile,
			    const char *source, struct error *error)
{
	char *binary = path_of_profile(&profile->meta, preparation->given, error);
	char *uuid = binary ? uuid_new(error) : NULL;

	preparation->count++;

	const bool ok = uuid && save_metadata(preparation, &profile->meta, error) &&
			save_body(preparation, profile, error);

	if (ok)
		add_to_manifest(preparation, &profile->meta, binary, uuid, source);
	else
		error_set(error, error->status, "%s: %s", source, error->message);
	free(binary);
	free(uuid);
	return ok;
}

bool prepare_file(struct preparation *preparation, const char *path, struct error *error)
{
	struct input *input = input_open(path, error);
	struct names names = {0};
	struct profile profile;
	bool ok = input;

	profile_init(&profile, &names);
	for (bool first = true; ok && (first || profile_follows(input)); first = false) {
		profile_reset(&profile);
		profile.may_be_unresolved = true;
		ok = limited_read_submission(&profile, input, preparation->policy, error) &&
		     prepare_profile(preparation, &profile, input_name(input), error);
	}
	ok = ok && input_ok(input, error);
	profile_release(&profile);
	names_release(&names);
	input_close(input);
	return ok;
}
