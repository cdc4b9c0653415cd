#include "database/submission-set.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "database/series.h"
#include "database/submission.h"

void submission_set_init(struct submission_set *set, struct batch_reader *reader, FILE *spool)
{
	*set = (struct submission_set){.reader = reader, .spool = spool};
	set->more = listing_next(&reader->listing, &set->item);
}

static void add_binary(struct string_list *binaries, const char *submission)
{
	char *binary = xstrndup(submission, (size_t)(strrchr(submission, '/') - submission));

	if (!binaries->count || !equal(binary, binaries->items[binaries->count - 1]))
		string_list_add(binaries, binary);
	free(binary);
}

static void read_item(struct submission_set *set, struct profile *profile)
{
	const bool sound = submission_read(profile, set->reader, &set->item);
	struct submission submission = {.path = set->item.path, .vote = set->votes.count};

	if (!set->item.is_submission)
		return;
	votes_set_source(&set->votes, set->item.path);
	if (!sound)
		submission.state = SUBMISSION_FAULTY;
	else if (!meta_weight(&profile->meta))
		submission.state = SUBMISSION_WITHDRAWN;
	else if (meta_unresolved(&profile->meta))
		submission.state = SUBMISSION_UNRESOLVED;
	else
		votes_add(&set->votes, profile, &set->reader->error);
	meta_update(&submission.meta, &profile->meta);
	add_binary(&set->binaries, submission.path);
	GROW(set->items, set->capacity, set->count + 1);
	set->items[set->count++] = submission;
}

static bool is_under(const char *path, const char *shared_name)
{
	char *bare = series_drop_from_path(path);
	const bool same = equal(bare, shared_name);

	free(bare);
	return same;
}

static void read_binary(struct submission_set *set)
{
	char *shared_name = series_drop_from_path(set->item.path);
	struct profile profile;

	profile_init(&profile, &set->names);
	do {
		profile_reset(&profile);
		read_item(set, &profile);
		set->more = listing_next(&set->reader->listing, &set->item);
	} while (set->more && !set->reader->error.status && is_under(set->item.path, shared_name));
	profile_release(&profile);
	free(shared_name);
}

bool submission_set_next(struct submission_set *set)
{
	do {
		submission_set_release(set);
		if (!set->more || set->reader->error.status)
			return false;
		votes_init(&set->votes, &set->names, set->spool);
		read_binary(set);
	} while (!set->count);
	return !set->reader->error.status;
}

void submission_set_votes_outside(const struct submission_set *set, const size_t *groups,
				  size_t group, struct votes *votes)
{
	votes_init(votes, set->votes.names, set->spool);
	for (size_t i = 0; i < set->count; i++)
		if (set->items[i].state == SUBMISSION_VOTING && (!groups || groups[i] != group))
			votes_add_copy(votes, &set->votes, set->items[i].vote);
}

const struct graph *submission_set_load(struct submission_set *set, size_t place)
{
	return votes_load(&set->votes, &set->votes.items[set->items[place].vote],
			  &set->reader->error);
}

void submission_set_release(struct submission_set *set)
{
	for (size_t i = 0; i < set->count; i++)
		meta_release(&set->items[i].meta);
	free(set->items);
	string_list_release(&set->binaries);
	votes_release(&set->votes);
	names_release(&set->names);
	*set = (struct submission_set){
		.reader = set->reader, .spool = set->spool, .item = set->item, .more = set->more};
}
