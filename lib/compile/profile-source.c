#include "compile/profile-source.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/paths.h"
#include "base/text.h"
#include "compile/cache.h"
#include "compile/cached-lookup.h"
#include "profile/read.h"

/*
 * A cache entry ends with "#", a verdict and a newline. To clang that is a comment, and GCC does
 * not read so far. What comes before is the converted profile, or the reason for its refusal.
 */
enum verdict {
	VERDICT_REFUSED = 'r',
	VERDICT_SAMPLED = 's',
	VERDICT_ZEROS_PROVED = 'z',
};

enum {
	TRAILER_BYTES = 3
};

bool profile_name_is_file(const char *name)
{
	return ends_with(name, ".profdata") || ends_with(name, ".profdata.gz") || *name == '/' ||
	       *name == '.';
}

bool profile_source_find(struct profile_source *source, const char *root, const char *name,
			 struct error *error)
{
	struct choice *choice = &source->choice;

	if (profile_name_is_file(name)) {
		source->file = name;
		if (!is_regular_file(name))
			return fail_errno(error, "%s", name);
		string_list_take(&source->dependencies, absolute_path(name));
		return true;
	}

	char *found = database_find_root(root, TREE_LINES), *absolute = absolute_path(found);
	const bool ok = cached_lookup_lines(choice, absolute, name, &source->paths, error);

	source->stale |= choice->older || choice->renamed;
	if (ok || choice->absent)
		database_dependencies(&choice->database, &source->dependencies);
	for (size_t i = 0; !choice->database.commit && i < source->paths.count; i++)
		string_list_take(&source->dependencies,
				 database_name(&choice->database, source->paths.items[i]));
	free(absolute);
	free(found);
	return ok;
}

/* Closes the input. A profile that would do harm is no failure, but sets the refusal. */
static bool add_input(struct line_counts *counts, struct input *input, struct error *refusal,
		      struct error *error)
{
	struct profile profile;

	if (!input)
		return false;
	profile_init(&profile, counts->sum.names);

	const bool ok = profile_read(&profile, input, error);

	if (ok && !line_counts_add(counts, &profile, refusal))
		error_set(refusal, STATUS_BAD_INPUT, "%s: %s", input_name(input), refusal->message);
	profile_release(&profile);
	input_close(input);
	return ok;
}

static void set_circumstances(struct profile_source *source, bool zeros_proved)
{
	source->circumstances =
		(source->stale ? WHEN_STALE : 0U) | (zeros_proved ? WHEN_ZEROS_PROVED : 0U);
}

bool profile_source_load(struct profile_source *source, const struct dialect *dialect,
			 struct error *error)
{
	struct database *database = &source->choice.database;
	struct line_counts *counts = &source->counts;
	struct error refusal = {0};

	line_counts_init(counts, &source->names, dialect, source->stale);

	bool ok = !source->file ||
		  add_input(counts, input_open(source->file, error), &refusal, error);

	for (size_t i = 0; ok && i < source->paths.count; i++)
		ok = add_input(counts, database_read(database, source->paths.items[i], error),
			       &refusal, error);
	if (ok && !counts->sum.frame_count)
		ok = fail(error, "%s",
			  refusal.status ? refusal.message : "the profile has no counts");
	set_circumstances(source, counts->zeros_proved);
	error_release(&refusal);
	return ok;
}

static void unload(struct profile_source *source)
{
	line_counts_release(&source->counts);
	names_release(&source->names);
}

void profile_source_release(struct profile_source *source)
{
	unload(source);
	choice_release(&source->choice);
	string_list_release(&source->paths);
	string_list_release(&source->dependencies);
}

struct conversion {
	struct profile_source *source;
	const struct dialect *dialect;
};

static bool write_entry(void *context, FILE *entry, struct error *error)
{
	const struct conversion *conversion = context;
	struct profile_source *source = conversion->source;
	enum verdict verdict = VERDICT_REFUSED;

	if (profile_source_load(source, conversion->dialect, error)) {
		line_counts_write(&source->counts, entry);
		verdict = source->counts.zeros_proved ? VERDICT_ZEROS_PROVED : VERDICT_SAMPLED;
	} else if (error->status == STATUS_SYSTEM) {
		return false;
	} else {
		fputs(error->message, entry);
	}
	unload(source);
	error_release(error);
	fprintf(entry, "#%c\n", verdict);
	return true;
}

static bool read_verdict(struct profile_source *source, int entry, struct error *error)
{
	const off_t end = lseek(entry, -TRAILER_BYTES, SEEK_END);
	struct buffer reason = {0};
	char verdict = 0;

	if (end < 0 || pread(entry, &verdict, 1, end + 1) != 1)
		verdict = 0;
	set_circumstances(source, verdict == VERDICT_ZEROS_PROVED);
	if (verdict == VERDICT_SAMPLED || verdict == VERDICT_ZEROS_PROVED)
		return true;
	if (verdict == VERDICT_REFUSED && cache_read(entry, &reason))
		error_set(error, STATUS_BAD_INPUT, "%.*s", (int)end, reason.text);
	else
		error_set(error, STATUS_SYSTEM, "the cache in TMPDIR is damaged; remove prof-cc-*");
	buffer_release(&reason);
	return false;
}

int profile_source_open(struct profile_source *source, const struct dialect *dialect,
			struct error *error)
{
	const char *commit = source->choice.database.commit;
	struct conversion conversion = {source, dialect};
	struct buffer key = {0};

	buffer_printf(&key, "%s %u %d %s %s\n", dialect->option, dialect->first, source->stale,
		      source->file ? source->file : source->choice.name, commit ? commit : "");
	for (size_t i = 0; !commit && i < source->dependencies.count; i++)
		cache_key_add_file(&key, source->dependencies.items[i]);

	const int entry = cache_open(&key, write_entry, &conversion, error);

	buffer_release(&key);
	if (entry < 0 || read_verdict(source, entry, error))
		return entry;
	close(entry);
	return -1;
}
