#include "merge/line-votes.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "merge/line-reader.h"

void line_votes_init(struct line_votes *lines, struct names *names, FILE *spool)
{
	*lines = (struct line_votes){0};
	votes_init(&lines->votes, names, spool);
}

static name_id version_of(const struct vote *vote, struct names *names)
{
	char *text = meta_get_plain(&vote->meta, "packaging.version");
	const name_id version = text ? names_intern(names, text, strlen(text)) : NONE;

	free(text);
	return version;
}

/* All that counts is part of the digest, or a falsified copy could displace its original. */
static bool spool_lines(struct votes *votes, struct vote *vote, const struct line_table *table,
			struct error *error)
{
	vote->version = version_of(vote, votes->names);

	const uint64_t claims[] = {vote->evidence, vote->version, has_line_counts(&vote->meta),
				   has_block_coverage(&vote->meta)};

	vote_add_to_digest(vote, claims, COUNT_OF(claims));
	vote->lines_offset = votes->spooled;
	vote->line_count = table->count_count;
	for (size_t i = 0; i < table->count_count; i++) {
		const uint64_t words[] = {table->counts[i].item, table->counts[i].count};

		vote_add_to_digest(vote, words, COUNT_OF(words));
	}
	votes->spooled += (off_t)(vote->line_count * sizeof *table->counts);
	return (fseeko(votes->spool, vote->lines_offset, SEEK_SET) == 0 &&
		fwrite(table->counts, sizeof *table->counts, vote->line_count, votes->spool) ==
			vote->line_count &&
		fflush(votes->spool) == 0) ||
	       fail_errno(error, "cannot write a temporary file");
}

bool line_votes_add(struct line_votes *lines, const struct profile *profile, struct votes *shared,
		    struct error *error)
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
	if (shared)
		votes_add_copy(votes, shared, shared->count - 1);

	const bool ok = (shared || votes_add(votes, profile, error)) &&
			spool_lines(votes, &votes->items[votes->count - 1], &lines->table, error);

	if (shared)
		shared->spooled = votes->spooled;
	return ok;
}

static bool read_spooled(FILE *spool, const struct vote *vote, struct item_count *counts,
			 struct error *error)
{
	return (fseeko(spool, vote->lines_offset, SEEK_SET) == 0 &&
		fread(counts, sizeof *counts, vote->line_count, spool) == vote->line_count) ||
	       fail_system(error, "cannot read a temporary file back");
}

static bool add_spooled(struct line_votes *lines, const struct vote *vote, struct error *error)
{
	struct item_count *counts = xreallocarray(NULL, vote->line_count, sizeof *counts);
	const bool ok = read_spooled(lines->votes.spool, vote, counts, error);

	for (size_t i = 0; ok && i < vote->line_count; i++)
		line_table_add(&lines->table, counts[i].item, counts[i].count);
	free(counts);
	return ok;
}

/* A vote has each item once, so nothing needs adding up. */
bool line_votes_load(struct line_votes *lines, const struct vote *vote, struct error *error)
{
	struct line_table *table = &lines->table;

	line_table_clear(table);
	GROW(table->counts, table->count_capacity, vote->line_count);
	if (!read_spooled(lines->votes.spool, vote, table->counts, error))
		return false;
	for (size_t i = 0; i < vote->line_count; i++)
		by_name_set(&table->places, table->counts[i].item, i);
	table->count_count = vote->line_count;
	return true;
}

static bool join_lines(void *context, struct vote *pieces, size_t count, struct error *error)
{
	struct line_votes *lines = context;

	line_table_clear(&lines->table);
	for (size_t i = 0; i < count; i++)
		if (!add_spooled(lines, &pieces[i], error))
			return false;
	return spool_lines(&lines->votes, pieces, &lines->table, error);
}

bool line_votes_join_pieces(struct line_votes *lines, struct error *error)
{
	return votes_join_pieces(&lines->votes, join_lines, lines, error);
}

void line_votes_release(struct line_votes *lines)
{
	votes_release(&lines->votes);
	line_table_release(&lines->table);
}
