#include "merge/line-votes.h"

#include "profile/evidence.h"

void line_votes_init(struct line_votes *lines, struct names *names, FILE *spool)
{
	*lines = (struct line_votes){0};
	votes_init(&lines->votes, names, spool);
}

/* The lines are part of the digest, or a copy with false ones could displace its original. */
static bool spool_lines(struct votes *votes, struct vote *vote, const struct line_table *table,
			struct error *error)
{
	vote->lines_offset = votes->spooled;
	vote->line_count = table->count_count;
	if (fseeko(votes->spool, votes->spooled, SEEK_SET) != 0)
		return fail_errno(error, "cannot write a temporary file");
	for (size_t i = 0; i < table->count_count; i++) {
		const uint64_t words[] = {table->counts[i].item, table->counts[i].count};

		vote_add_to_digest(vote, words, 2);
		fwrite(words, sizeof words, 1, votes->spool);
		votes->spooled += (off_t)sizeof words;
	}
	return (fflush(votes->spool) == 0 && !ferror(votes->spool)) ||
	       fail_errno(error, "cannot write a temporary file");
}

bool line_votes_add(struct line_votes *lines, const struct profile *profile, struct error *error)
{
	struct votes *votes = &lines->votes;

	if (!meta_weight(&profile->meta))
		return true;
	line_table_clear(&lines->table);
	if (has_true_lines(&profile->meta))
		line_table_add_profile(&lines->table, profile);
	if (!lines->table.count_count) {
		lines->without_lines++;
		return true;
	}
	if (!votes_add(votes, profile, error))
		return false;

	struct vote *vote = &votes->items[votes->count - 1];

	meta_set_count(&vote->meta, "samples", profile_evidence(profile));
	return spool_lines(votes, vote, &lines->table, error);
}

bool line_votes_load(struct line_votes *lines, const struct vote *vote, struct error *error)
{
	FILE *file = lines->votes.spool;
	bool ok = fseeko(file, vote->lines_offset, SEEK_SET) == 0;

	line_table_clear(&lines->table);
	for (size_t i = 0; ok && i < vote->line_count; i++) {
		uint64_t words[2];

		if ((ok = fread(words, sizeof words, 1, file)))
			line_table_add(&lines->table, (item_id)words[0], words[1]);
	}
	return ok || fail_system(error, "cannot read a temporary file back");
}

void line_votes_release(struct line_votes *lines)
{
	votes_release(&lines->votes);
	line_table_release(&lines->table);
}
