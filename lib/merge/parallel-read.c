#include "merge/parallel-read.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"
#include "profile/read.h"

enum {
	/* Adding is a third of the work and takes turns, so more would mostly wait. */
	PARSERS = 2,
	WORTH_A_THREAD_BYTES = 256 * 1024
};

/* Parses the first profile of a file. It shares nothing with the merge, so needs no lock. */
struct parser {
	pthread_t thread;
	struct input *input; /* NULL while it is idle */
	struct names names;
	struct by_name merge_names; /* the merge's name for each of its own */
	struct profile profile;
	struct error error;
};

struct merge_files {
	struct merge *merge;
	struct votes *votes;
	struct line_votes *lines;
	struct profile profile; /* one that is read in this thread */
	struct parser parsers[PARSERS];
	size_t oldest;
	bool warned_of_blanks;
};

static struct merge_files *new_files(struct names *names, bool may_be_unresolved)
{
	struct merge_files *files = xcalloc(1, sizeof *files);

	profile_init(&files->profile, names);
	files->profile.may_be_unresolved = may_be_unresolved;
	for (size_t i = 0; i < PARSERS; i++) {
		profile_init(&files->parsers[i].profile, &files->parsers[i].names);
		files->parsers[i].profile.may_be_unresolved = may_be_unresolved;
	}
	return files;
}

struct merge_files *merge_files_new(struct merge *merge, struct votes *votes)
{
	struct merge_files *files = new_files(merge->result.names, merge->mode == MERGE_SUM);

	files->merge = merge;
	files->votes = votes;
	return files;
}

struct merge_files *merge_files_for_lines(struct line_votes *lines)
{
	struct merge_files *files = new_files(lines->votes.names, false);

	files->lines = lines;
	return files;
}

static bool add_profile(struct merge_files *files, const struct profile *profile,
			const struct input *input, struct error *error)
{
	if (files->lines) {
		votes_set_source(&files->lines->votes, input_name(input));
		return line_votes_add(files->lines, profile, NULL, error);
	}
	if (files->votes) {
		votes_set_source(files->votes, input_name(input));
		return votes_add(files->votes, profile, error);
	}
	return merge_add(files->merge, profile, meta_weight(&profile->meta), input_name(input),
			 error) ||
	       fail(error, "%s: %s", input_name(input), error->message);
}

static bool add_next(struct merge_files *files, struct input *input, struct error *error)
{
	profile_reset(&files->profile);
	return profile_read_next(&files->profile, input, error) &&
	       add_profile(files, &files->profile, input, error);
}

static bool add_rest(struct merge_files *files, struct input *input, struct error *error)
{
	while (profile_follows(input))
		if (!add_next(files, input, error))
			return false;
	return input_ok(input, error);
}

static void *parse(void *argument)
{
	struct parser *parser = argument;

	profile_reset(&parser->profile);
	profile_read_next(&parser->profile, parser->input, &parser->error);
	return NULL;
}

static void translate(struct parser *parser, struct names *names, name_id *name)
{
	if (*name == NONE)
		return;
	if (by_name_get(&parser->merge_names, *name) == NONE) {
		const struct name *own = &parser->names.entries[*name];

		by_name_set(&parser->merge_names, *name,
			    names_intern(names, own->text, own->length));
	}
	*name = by_name_get(&parser->merge_names, *name);
}

/* The parser's profile in the merge's names. It borrows the arrays, and cannot be searched. */
static struct profile translated(struct parser *parser, struct names *names)
{
	struct profile profile = parser->profile;

	for (size_t i = 0; i < profile.frame_count; i++) {
		/* profile_reset clears this table by the frames' names, which now change. */
		by_name_set(&parser->profile.functions, profile.frames[i].name, NONE);
		translate(parser, names, &profile.frames[i].name);
		translate(parser, names, &profile.frames[i].facts.other);
	}
	for (size_t i = 0; i < profile.record_count; i++)
		translate(parser, names, &profile.records[i].target);
	return (struct profile){.names = names,
				.meta = profile.meta,
				.frames = profile.frames,
				.frame_count = profile.frame_count,
				.records = profile.records,
				.record_count = profile.record_count};
}

static bool add_parsed(struct merge_files *files, struct parser *parser, struct error *error)
{
	if (parser->error.status) {
		error_set(error, parser->error.status, "%s", parser->error.message);
		return false;
	}

	const struct profile profile = translated(parser, files->profile.names);

	return add_profile(files, &profile, parser->input, error) &&
	       add_rest(files, parser->input, error);
}

/* Adds the oldest parser's file, if it has one. It is then idle, and the newest. */
static bool collect(struct merge_files *files, struct error *error)
{
	struct parser *parser = &files->parsers[files->oldest];

	files->oldest = (files->oldest + 1) % PARSERS;
	if (!parser->input)
		return true;
	pthread_join(parser->thread, NULL);

	const bool ok = add_parsed(files, parser, error);

	input_close(parser->input);
	parser->input = NULL;
	return ok;
}

bool merge_files_flush(struct merge_files *files, struct error *error)
{
	for (size_t i = 0; i < PARSERS; i++)
		if (!collect(files, error))
			return false;
	return true;
}

/* Never a pipe, which might keep a thread waiting after an earlier file has failed. */
static bool worth_a_thread(const char *path)
{
	struct stat status;

	return path && !equal(path, "-") && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
	       status.st_size >= WORTH_A_THREAD_BYTES;
}

/* False if the file is left to the caller, who will meet any fault in its turn. */
static bool start(struct parser *parser, const char *path)
{
	parser->input = input_open(path, &parser->error);
	error_release(&parser->error);
	if (parser->input && pthread_create(&parser->thread, NULL, parse, parser) == 0)
		return true;
	input_close(parser->input);
	parser->input = NULL;
	return false;
}

bool merge_files_add(struct merge_files *files, const char *path, struct error *error)
{
	if (worth_a_thread(path)) {
		struct parser *parser = &files->parsers[files->oldest];

		if (!collect(files, error))
			return false;
		if (start(parser, path))
			return true;
	}
	if (!merge_files_flush(files, error))
		return false;

	struct input *input = input_open(path, error);
	const bool ok = input && add_next(files, input, error) && add_rest(files, input, error);

	input_close(input);
	return ok;
}

/* Trailing blanks are part of the name, unless only the name without them is a file's. */
static bool add_listed(struct merge_files *files, const struct input *list, struct line line,
		       struct error *error)
{
	size_t length = line.length;

	while (length && is_blank(line.text[length - 1]))
		length--;
	if (length == line.length || access(line.text, F_OK) == 0)
		return !line.length || merge_files_add(files, line.text, error);

	char *trimmed = xstrndup(line.text, length);
	const bool stray = equal(trimmed, "-") || access(trimmed, F_OK) == 0;

	if (stray && !files->warned_of_blanks)
		diag_warn("%s:%" PRIu64 ": there is no '%s', so '%s' is read", input_name(list),
			  input_line_number(list), line.text, trimmed);
	files->warned_of_blanks |= stray;

	const bool ok = !length || merge_files_add(files, stray ? trimmed : line.text, error);

	free(trimmed);
	return ok;
}

bool merge_files_add_list(struct merge_files *files, const char *list, struct error *error)
{
	struct input *input = merge_files_flush(files, error) ? input_open(list, error) : NULL;
	bool ok = true;

	if (!input)
		return false;
	input_keep_blanks(input);
	for (struct line line; ok && input_line(input, &line);)
		ok = add_listed(files, input, line, error);
	ok = ok && merge_files_flush(files, error) && input_ok(input, error);
	input_close(input);
	return ok;
}

void merge_files_free(struct merge_files *files)
{
	for (struct parser *parser = files->parsers; parser < files->parsers + PARSERS; parser++) {
		if (parser->input)
			pthread_join(parser->thread, NULL);
		input_close(parser->input);
		error_release(&parser->error);
		profile_release(&parser->profile);
		by_name_release(&parser->merge_names);
		names_release(&parser->names);
	}
	profile_release(&files->profile);
	free(files);
}
