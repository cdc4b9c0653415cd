#include "database/rebuild.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "database/consensus-tree.h"
#include "database/submission.h"
#include "database/tree-check.h"
#include "merge/voting.h"
#include "profile/write.h"

struct rebuild {
	struct batch_reader *reader;
	struct item item; /* the next to be read, if there is more */
	bool more;
	FILE *spool;
	bool (*save)(const struct profile *consensus, const char *file, struct error *error);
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
	return batch_reader_start(reader);
}

/* PACKAGE-VERSION/BINARY, or as much of that as the path has, for the caller to free. */
static char *binary_of(const char *path)
{
	const char *slash = strchr(path, '/');

	return xstrndup(path, slash ? (size_t)(strchrnul(slash + 1, '/') - path) : strlen(path));
}

static bool is_under(const char *path, const char *binary)
{
	const char *rest = after_prefix(path, binary);

	return rest && (!*rest || *rest == '/');
}

static void read_votes(struct rebuild *rebuild, const char *binary, struct votes *votes)
{
	struct batch_reader *reader = rebuild->reader;
	const struct item *item = &rebuild->item;
	struct profile profile;

	profile_init(&profile, votes->names);
	do {
		profile_reset(&profile);
		if (submission_read(&profile, reader, item) && item->is_submission)
			votes_add(votes, &profile, &reader->error);
		else if (!reader->error.status)
			diag_warn("%s: skipped", item->path);
		rebuild->more = listing_next(&reader->listing, &rebuild->item);
	} while (rebuild->more && !reader->error.status && is_under(item->path, binary));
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

/* Returns whether the binary has a consensus, and it was written. */
static bool rebuild_binary(struct rebuild *rebuild, const char *binary, const char *file)
{
	struct error *error = &rebuild->reader->error;
	struct names names = {0};
	struct votes votes;
	struct merge merge;

	votes_init(&votes, &names, rebuild->spool);
	merge_init(&merge, MERGE_CONSENSUS, &names);
	read_votes(rebuild, binary, &votes);

	const bool written = !error->status &&
			     voting_merge(&merge, &votes, &rebuild->reader->policy.voting, error) &&
			     merge.result.frame_count && rebuild->save(&merge.result, file, error);

	merge_release(&merge);
	votes_release(&votes);
	names_release(&names);
	return written;
}

void rebuild_one(struct batch_reader *reader, FILE *spool, const char *output)
{
	struct rebuild rebuild = {.reader = reader, .spool = spool, .save = profile_save};
	const struct listing *listing = &reader->listing;
	struct error *error = &reader->error;

	if (!listing_next(&reader->listing, &rebuild.item)) {
		error_set(error, STATUS_BAD_INPUT, "no submission to merge: the listing has none");
		return;
	}

	char *binary = binary_of(rebuild.item.path);
	size_t own = 0;

	while (own < listing->count && is_under(listing->entries[own].path, binary))
		own++;
	if (own < listing->count)
		error_set(error, STATUS_BAD_INPUT,
			  "the listing has %s besides %s; list one binary, or give --output-dir",
			  listing->entries[own].path, binary);
	else if (!rebuild_binary(&rebuild, binary, output) && !error->status)
		error_set(error, STATUS_BAD_INPUT, "%s: " VOTING_LEFT_NOTHING, binary);
	free(binary);
}

void rebuild_all(struct batch_reader *reader, FILE *spool, const char *directory, FILE *results)
{
	struct rebuild rebuild = {.reader = reader, .spool = spool, .save = save_in_tree};

	rebuild.more = listing_next(&reader->listing, &rebuild.item);
	while (rebuild.more && !reader->error.status) {
		char *binary = binary_of(rebuild.item.path);
		char *file = xasprintf("%s/%s/" CONSENSUS_FILE, directory, binary);
		const bool written = rebuild_binary(&rebuild, binary, file);

		if (!reader->error.status)
			fprintf(results, "%s\t%s\n", written ? file : "-", binary);
		free(file);
		free(binary);
	}
}
