#include "database/rebuild.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/paths.h"
#include "base/string-list.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "database/consensus-tree.h"
#include "database/series.h"
#include "database/submission.h"
#include "database/tree-check.h"
#include "merge/line-consensus.h"
#include "profile/write.h"

struct rebuild {
	struct batch_reader *reader;
	struct item item; /* the next to be read, if there is more */
	bool more;
	enum rebuild_kind kind;
	FILE *spool, *results;
	const char *output; /* a file or a directory */
	/* A profile that was not asked for, or that nothing was left of, has no functions. */
	void (*deliver)(struct rebuild *rebuild, const struct string_list *binaries,
			const struct profile *consensus, const struct profile *lines);
};

static bool read_listed_policy(struct batch_reader *reader, const struct entry *entry)
{
	const char *const command[] = {"git", "cat-file", "blob", entry->object, NULL};
	const struct item item = {entry->path, false, entry, 1};
	struct buffer text = {0};

	if (!tree_check_item(reader, &item).text)
		return fail(&reader->error, "nothing is merged under a faulty policy.json");

	const bool ok =
		subprocess_capture(command, &text)
			? policy_parse(&reader->policy, text.length ? text.text : "", text.length,
				       &reader->error)
			: fail_system(&reader->error, "policy.json: git could not read object %s",
				      entry->object);

	buffer_release(&text);
	return ok;
}

static int compare_binaries(const char *a, const char *b)
{
	char *bare_a = series_drop_from_path(a), *bare_b = series_drop_from_path(b);
	const int order = strcmp(bare_a, bare_b);

	free(bare_a);
	free(bare_b);
	return order;
}

static int synonyms_together(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;
	const int order = compare_binaries(a->path, b->path);

	return order ? order : strcmp(a->path, b->path);
}

bool rebuild_open(struct batch_reader *reader, const char *listing, const struct policy *policy)
{
	struct listing *files = &reader->listing;
	size_t kept = 0;

	if (!listing_read(files, listing, &reader->error))
		return false;
	if (policy)
		reader->policy = *policy;
	else
		policy_set_defaults(&reader->policy);
	/* The files at the top belong to no binary. */
	for (size_t i = 0; i < files->count; i++) {
		const struct entry *entry = &files->entries[i];

		if (strchr(entry->path, '/'))
			files->entries[kept++] = *entry;
		else if (!policy && equal(entry->path, "policy.json") &&
			 !read_listed_policy(reader, entry))
			return false;
	}
	files->count = kept;
	sort_array(files->entries, kept, sizeof *files->entries, synonyms_together);
	return batch_reader_start(reader);
}

/* PACKAGE-VERSION/BINARY, or as much of that as the path has, for the caller to free. */
static char *binary_of(const char *path)
{
	const char *slash = strchr(path, '/');

	return xstrndup(path, slash ? (size_t)(strchrnul(slash + 1, '/') - path) : strlen(path));
}

static void add_binary(struct string_list *binaries, const char *path)
{
	char *binary = binary_of(path);

	if (!binaries->count || !equal(binary, binaries->items[binaries->count - 1]))
		string_list_add(binaries, binary);
	free(binary);
}

static void add_vote(struct rebuild *rebuild, struct votes *votes, struct line_votes *lines,
		     const struct profile *profile)
{
	struct error *error = &rebuild->reader->error;

	if (rebuild->kind == REBUILD_LINES)
		line_votes_add(lines, profile, NULL, error);
	else if (votes_add(votes, profile, error) && rebuild->kind == REBUILD_BOTH &&
		 rebuild->reader->policy.voting.max_lines_bytes)
		line_votes_add(lines, profile, votes, error);
}

/* Reads the next binary's submissions and its synonyms', and adds the name of each directory. */
static void read_votes(struct rebuild *rebuild, struct votes *votes, struct line_votes *lines,
		       struct string_list *binaries)
{
	struct batch_reader *reader = rebuild->reader;
	const struct item *item = &rebuild->item;
	struct profile profile;

	profile_init(&profile, votes->names);
	do {
		profile_reset(&profile);
		add_binary(binaries, item->path);
		votes_set_source(votes, item->path);

		const bool sound = submission_read(&profile, reader, item) && item->is_submission;

		if (sound && !meta_unresolved(&profile.meta))
			add_vote(rebuild, votes, lines, &profile);
		else if (!sound && !reader->error.status)
			diag_warn("%s: skipped", item->path);
		rebuild->more = listing_next(&reader->listing, &rebuild->item);
	} while (rebuild->more && !reader->error.status &&
		 compare_binaries(item->path, binaries->items[0]) == 0);
	profile_release(&profile);
}

/* Creates the directories on the way. A failure to do so shows when the file is written. */
static bool save_in_tree(const struct profile *consensus, const char *file, struct error *error)
{
	for (const char *slash = file; (slash = strchr(slash + 1, '/'));) {
		char *directory = xstrndup(file, (size_t)(slash - file));

		mkdir(directory, 0777);
		free(directory);
	}
	return profile_save(consensus, file, error);
}

static void deliver_one(struct rebuild *rebuild, const struct string_list *binaries,
			const struct profile *consensus, const struct profile *lines)
{
	const struct profile *wanted = rebuild->kind == REBUILD_LINES ? lines : consensus;
	struct error *error = &rebuild->reader->error;

	if (wanted->frame_count)
		profile_save(wanted, rebuild->output, error);
	else
		error_set(error, STATUS_BAD_INPUT, "%s: %s", binaries->items[0],
			  wanted == lines ? LINES_LEFT_NOTHING : VOTING_LEFT_NOTHING);
}

/* Every synonym gets a copy, so that a lookup finds it under whichever name it knows. */
static void deliver_in_tree(struct rebuild *rebuild, const struct string_list *binaries,
			    const struct profile *consensus, const struct profile *lines)
{
	const struct profile *const profiles[] = {consensus, lines};
	const size_t reported = rebuild->kind == REBUILD_LINES;
	struct error *error = &rebuild->reader->error;

	for (size_t i = 0; i < binaries->count && !error->status; i++) {
		const char *binary = binaries->items[i];
		char *files[] = {xasprintf("%s/%s/" CONSENSUS_FILE, rebuild->output, binary),
				 xasprintf("%s/%s/" LINES_FILE, rebuild->output, binary)};

		if ((!consensus->frame_count || save_in_tree(consensus, files[0], error)) &&
		    (!lines->frame_count || save_in_tree(lines, files[1], error)))
			fprintf(rebuild->results, "%s\t%s\n",
				profiles[reported]->frame_count ? files[reported] : "-", binary);
		free(files[0]);
		free(files[1]);
	}
}

static void rebuild_binary(struct rebuild *rebuild)
{
	struct error *error = &rebuild->reader->error;
	const struct voting_limits *limits = &rebuild->reader->policy.voting;
	struct string_list binaries = {0};
	struct names names = {0};
	struct votes votes;
	struct merge merge;
	struct line_votes line_votes;
	struct profile lines;

	votes_init(&votes, &names, rebuild->spool);
	line_votes_init(&line_votes, &names, rebuild->spool);
	merge_init(&merge, MERGE_CONSENSUS, &names);
	profile_init(&lines, &names);
	read_votes(rebuild, &votes, &line_votes, &binaries);
	if (!error->status && voting_merge(&merge, &votes, limits, error) &&
	    line_consensus_make(&lines, &line_votes, limits, error))
		rebuild->deliver(rebuild, &binaries, &merge.result, &lines);
	misfits_warn(&merge.overlaps, &names);
	profile_release(&lines);
	line_votes_release(&line_votes);
	merge_release(&merge);
	votes_release(&votes);
	names_release(&names);
	string_list_release(&binaries);
}

void rebuild_one(struct batch_reader *reader, enum rebuild_kind kind, FILE *spool,
		 const char *output)
{
	struct rebuild rebuild = {.reader = reader,
				  .kind = kind,
				  .spool = spool,
				  .output = output,
				  .deliver = deliver_one};
	const struct listing *listing = &reader->listing;
	struct error *error = &reader->error;

	if (!listing_next(&reader->listing, &rebuild.item)) {
		error_set(error, STATUS_BAD_INPUT, "no submission to merge: the listing has none");
		return;
	}

	char *binary = binary_of(rebuild.item.path);
	size_t own = 0;

	while (own < listing->count && compare_binaries(listing->entries[own].path, binary) == 0)
		own++;
	if (own < listing->count)
		error_set(error, STATUS_BAD_INPUT,
			  "the listing has %s besides %s; list one binary, or give --output-dir",
			  listing->entries[own].path, binary);
	else
		rebuild_binary(&rebuild);
	free(binary);
}

void rebuild_all(struct batch_reader *reader, enum rebuild_kind kind, FILE *spool,
		 const char *directory, FILE *results)
{
	struct rebuild rebuild = {.reader = reader,
				  .kind = kind,
				  .spool = spool,
				  .results = results,
				  .output = directory,
				  .deliver = deliver_in_tree};

	rebuild.more = listing_next(&reader->listing, &rebuild.item);
	while (rebuild.more && !reader->error.status)
		rebuild_binary(&rebuild);
}
