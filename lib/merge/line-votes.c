#include "merge/line-votes.h"

#include "base/alloc.h"
#include "profile/evidence.h"

void line_votes_init(struct line_votes *lines, struct names *names, FILE *spool)
{
	*lines = (struct line_votes){0};
	votes_init(&lines->votes, names, spool);
}

uint64_t line_vote_evidence(const struct vote *vote)
{
	uint64_t samples;

	return meta_samples(&vote->meta, &samples) ? samples : EVIDENCE_EXACT;
}

/* All that counts is part of the digest, or a falsified copy could displace its original. */
static bool spool_lines(struct votes *votes, struct vote *vote, const struct line_table *table,
			struct error *error)
{
	const uint64_t claims[] = {line_vote_evidence(vote), has_line_counts(&vote->meta),
				   has_block_coverage(&vote->meta)};

	vote_add_to_digest(vote, claims, COUNT_OF(claims));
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

static bool add_spooled(struct line_votes *lines, const struct vote *vote, struct error *error)
{
	FILE *file = lines->votes.spool;
	bool ok = fseeko(file, vote->lines_offset, SEEK_SET) == 0;

	for (size_t i = 0; ok && i < vote->line_count; i++) {
		uint64_t words[2];

		if ((ok = fread(words, sizeof words, 1, file)))
			line_table_add(&lines->table, (item_id)words[0], words[1]);
	}
	return ok || fail_system(error, "cannot read a temporary file back");
}

bool line_votes_load(struct line_votes *lines, const struct vote *vote, struct error *error)
{
	line_table_clear(&lines->table);
	return add_spooled(lines, vote, error);
}

/* Anyone can copy the key recording, so its pieces must also have one submitter and one weight. */
static int compare_recordings(const struct vote *a, const struct vote *b)
{
	const char *first = meta_recording(&a->meta), *second = meta_recording(&b->meta);

	if (!first || !second)
		return COMPARE(!first, !second);
	if (a->submitter != b->submitter)
		return COMPARE(a->submitter, b->submitter);
	return a->weight != b->weight ? COMPARE(a->weight, b->weight) : strcmp(first, second);
}

static int latest_piece_first(const void *first, const void *second)
{
	const struct vote *a = first, *b = second;
	int order = compare_recordings(a, b);

	if (!order)
		order = COMPARE(meta_piece(&b->meta), meta_piece(&a->meta));
	if (!order)
		order = strcmp(a->json, b->json);
	return order ? order : memcmp(&a->digest, &b->digest, sizeof a->digest);
}

/* The first piece gets the counts of all. One that was sent twice counts once. */
static bool join(struct line_votes *lines, struct vote *pieces, size_t count, struct error *error)
{
	uint64_t evidence = 0;

	line_table_clear(&lines->table);
	for (const struct vote *at = pieces; at < pieces + count; at++) {
		if (at > pieces && latest_piece_first(at - 1, at) == 0)
			continue;
		if (!add_spooled(lines, at, error))
			return false;
		evidence = evidence_add(evidence, line_vote_evidence(at));
	}
	meta_set_count(&pieces->meta, "samples", evidence);
	pieces->digest = (struct digest){0, 0};
	return spool_lines(&lines->votes, pieces, &lines->table, error);
}

bool line_votes_join_pieces(struct line_votes *lines, struct error *error)
{
	struct votes *votes = &lines->votes;
	size_t kept = 0;
	bool ok = true;

	sort_array(votes->items, votes->count, sizeof *votes->items, latest_piece_first);
	for (size_t i = 0, count; i < votes->count; i += count) {
		struct vote *first = &votes->items[i];

		count = 1;
		while (meta_recording(&first->meta) && i + count < votes->count &&
		       compare_recordings(first, first + count) == 0)
			count++;
		ok = ok && (count == 1 || join(lines, first, count, error));
		for (size_t piece = 1; piece < count; piece++)
			vote_release(first + piece);
		votes->items[kept++] = *first;
	}
	votes->count = kept;
	return ok;
}

void line_votes_release(struct line_votes *lines)
{
	votes_release(&lines->votes);
	line_table_release(&lines->table);
}
