/* Merging profiles one at a time. */
#include "merge/merge.h"

#include <stdlib.h>

#include "api/profile.h"
#include "base/alloc.h"

struct profiledb_merge {
	struct profiledb_context *context;
	struct profiledb_profile *result; /* has the merge's name table, until it is handed over */
	struct profile input;
	struct merge merge;
	bool ended;
};

int profiledb_merge_new(struct profiledb_context *context, const struct profiledb_merge_opts *opts,
			struct profiledb_merge **merge)
{
	struct profiledb_merge_opts known = {0};

	*merge = NULL;
	API_ENTER(context);
	if (!api_import(&known, sizeof known, opts, &context->error))
		return api_leave(context);
	if (known.flags & ~PROFILEDB_MERGE_SUM)
		return api_fail(context, PROFILEDB_BAD_USAGE,
				"the flags need a later libprofiledb");

	struct profiledb_merge *made = xcalloc(1, sizeof *made);

	made->context = context;
	made->result = api_profile_new(context);
	profile_init(&made->input, &made->result->names);
	merge_init(&made->merge, known.flags ? MERGE_SUM : MERGE_CONSENSUS, &made->result->names);
	*merge = made;
	return api_leave(context);
}

static int refuse_ended(struct profiledb_context *context)
{
	return api_fail(context, PROFILEDB_BAD_USAGE, "the merge has failed or finished before");
}

int profiledb_merge_add(struct profiledb_merge *merge, const struct profiledb_profile *profile)
{
	struct profiledb_context *context = merge->context;
	struct error *error = &context->error;

	API_ENTER(context);
	if (merge->ended)
		return refuse_ended(context);
	api_profile_copy(&merge->input, profile);
	if (!profile->profile.frame_count)
		error_set(error, STATUS_BAD_INPUT, "the profile has no function");
	else if (!merge_add(&merge->merge, &merge->input, meta_weight(&merge->input.meta),
			    api_profile_source(profile), error))
		error_set(error, error->status, "%s: %s", api_profile_source(profile),
			  error->message);
	merge->ended = error->status != STATUS_OK;
	return api_leave(context);
}

int profiledb_merge_finish(struct profiledb_merge *merge, struct profiledb_profile **result)
{
	*result = NULL;
	API_ENTER(merge->context);
	if (merge->ended)
		return refuse_ended(merge->context);
	merge->ended = true;
	if (merge_finish(&merge->merge, &merge->context->error)) {
		merge->result->profile = merge->merge.result;
		profile_init(&merge->merge.result, NULL);
		*result = api_profile_detach(&merge->result);
	}
	return api_leave(merge->context);
}

void profiledb_merge_free(struct profiledb_merge *merge)
{
	if (!merge)
		return;
	merge_release(&merge->merge);
	profile_release(&merge->input);
	profiledb_profile_free(merge->result);
	free(merge);
}
