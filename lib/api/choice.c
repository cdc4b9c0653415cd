/* Looking up --profile=NAME. */
#include <stdlib.h>

#include "api/profile.h"
#include "base/alloc.h"
#include "database/lookup.h"
#include "profile/read.h"

struct profiledb_choice {
	struct profiledb_context *context;
	struct choice choice;
	char *path;
	/* While the profile is being read. */
	struct input *input;
	struct profiledb_profile *unfinished;
};

static int look_up(struct profiledb_context *context, const char *name,
		   const struct profiledb_choice_opts *opts, struct profiledb_choice **result)
{
	const char *root = opts->database && *opts->database ? opts->database : NULL;
	struct profiledb_choice *made = xcalloc(1, sizeof *made);
	struct choice *choice = &made->choice;

	made->context = context;
	choice->unchecked = opts->unchecked;
	if (!lookup_profile(choice, root, name, opts->output ? opts->output : "a.out",
			    &context->error)) {
		/* Most binaries have no profile, so only the lack of a named one is a fault. */
		const bool absent = choice->absent && choice->inferred;

		profiledb_choice_free(made);
		return absent ? api_leave_as(context, PROFILEDB_NOT_FOUND) : api_leave(context);
	}
	if (!choice->database.commit)
		made->path = database_name(&choice->database, choice->path);
	*result = made;
	return api_leave(context);
}

int profiledb_choice_look_up(struct profiledb_context *context, const char *name,
			     const struct profiledb_choice_opts *opts,
			     struct profiledb_choice **choice)
{
	struct profiledb_choice_opts known = {0};

	*choice = NULL;
	API_ENTER(context);
	if (!api_import(&known, sizeof known, opts, &context->error))
		return api_leave(context);
	return look_up(context, name, &known, choice);
}

int profiledb_choice_describe(struct profiledb_choice *choice, struct profiledb_choice_info *info)
{
	const struct profiledb_choice_info found = {
		.name = choice->choice.name,
		.path = choice->path,
		.flags = (choice->choice.older ? PROFILEDB_CHOICE_OLDER : 0) |
			 (choice->choice.guessed ? PROFILEDB_CHOICE_GUESSED : 0),
	};

	API_ENTER(choice->context);
	api_export(info, &found, sizeof found, &choice->context->error);
	return api_leave(choice->context);
}

static void end_reading(struct profiledb_choice *choice)
{
	profiledb_profile_free(api_profile_detach(&choice->unfinished));
	input_close(choice->input);
	choice->input = NULL;
}

int profiledb_choice_read(struct profiledb_choice *choice, struct profiledb_profile **profile)
{
	struct error *error = &choice->context->error;

	*profile = NULL;
	API_ENTER(choice->context);
	choice->unfinished = api_profile_new(choice->context);
	choice->unfinished->source = xstrdup(choice->choice.name);
	choice->input = database_read(&choice->choice.database, choice->choice.path, error);
	if (choice->input && profile_read(&choice->unfinished->profile, choice->input, error))
		*profile = api_profile_detach(&choice->unfinished);
	end_reading(choice);
	return api_leave(choice->context);
}

void profiledb_choice_free(struct profiledb_choice *choice)
{
	if (!choice)
		return;
	end_reading(choice);
	choice_release(&choice->choice);
	free(choice->path);
	free(choice);
}
