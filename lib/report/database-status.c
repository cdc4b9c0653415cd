#include "report/database-status.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "merge/line-reader.h"
#include "merge/minority.h"
#include "report/held-out.h"
#include "report/table.h"

/* A typical run that touches more than this many times the fewest pages is poorly served. */
enum {
	POOR_RATIO = 2
};

struct age {
	uint64_t days;
	bool known, exact;
};

/* Of one binary. Only scores, ages and states include the submissions that do not vote. */
struct standing {
	struct score *scores;
	struct age *ages;
	size_t states[SUBMISSION_STATES];
	size_t anonymous, with_runs, complete, with_lines, exported;
	struct names submitters, architectures;
	struct age newest, oldest;
	struct score median;
	struct overlap *misfits;
	size_t misfit_count;
};

static struct age age_of(const struct annotations *ages, const char *path)
{
	const char *text = annotations_get(ages, path);
	struct age age = {0};

	age.known = text && scan_decimal(&text, &age.days);
	age.exact = age.known && !*text;
	return age;
}

static bool says(const struct meta *meta, const char *key, const char *wanted)
{
	char *text = meta_get_string(meta, key);
	const bool same = text && equal(text, wanted);

	free(text);
	return same;
}

/* False if the key has no text. */
static bool collect(struct names *values, const struct meta *meta, const char *key)
{
	char *text = meta_get_string(meta, key);
	const bool known = text && *text;

	if (known)
		names_intern(values, text, strlen(text));
	free(text);
	return known;
}

static void count_vote(struct standing *standing, const struct meta *meta,
		       const struct graph *graph, struct age age)
{
	const bool ran = graph && graph_has_runs(graph);

	standing->anonymous += !collect(&standing->submitters, meta, "submitter");
	collect(&standing->architectures, meta, "architecture");
	standing->with_runs += ran;
	standing->complete += ran && meta_complete(meta);
	standing->with_lines += has_true_lines(meta);
	standing->exported += says(meta, "symbols", "exported");
	if (age.known && (!standing->newest.known || age.days < standing->newest.days))
		standing->newest = age;
	if (age.known && (!standing->oldest.known || age.days > standing->oldest.days))
		standing->oldest = age;
}

static int compare_scores(const void *first, const void *second)
{
	const struct score *a = first, *b = second;

	return COMPARE((double)a->touched / (double)a->fewest,
		       (double)b->touched / (double)b->fewest);
}

/* Of two in the middle, the better. */
static struct score median_score(const struct score *scores, size_t count)
{
	struct score *sorted = xcalloc(count, sizeof *sorted), median = {0};
	size_t scored = 0;

	for (size_t i = 0; i < count; i++)
		if (scores[i].fewest)
			sorted[scored++] = scores[i];
	sort_array(sorted, scored, sizeof *sorted, compare_scores);
	if (scored)
		median = sorted[(scored - 1) / 2];
	free(sorted);
	return median;
}

/* Copies and the pieces of a recording count once, or they would fit each other. */
static struct overlap *find_misfits(struct submission_set *set, size_t *count)
{
	struct batch_reader *reader = set->reader;
	struct overlaps overlaps = {0};
	struct votes votes;

	submission_set_votes_outside(set, NULL, 0, &votes);
	if (voting_settle_weights(&votes, &reader->policy.voting, &reader->error))
		votes_find_overlaps(&votes, &overlaps, &reader->error);

	struct overlap *misfits = misfits_find(&overlaps, &set->names, count);

	overlaps_release(&overlaps);
	votes_release(&votes);
	return misfits;
}

static void standing_init(struct standing *standing, struct submission_set *set,
			  const struct annotations *ages)
{
	*standing = (struct standing){.scores = held_out_scores(set),
				      .ages = xcalloc(set->count, sizeof *standing->ages)};
	standing->misfits = find_misfits(set, &standing->misfit_count);
	standing->median = median_score(standing->scores, set->count);
	for (size_t i = 0; i < set->count; i++) {
		const struct submission *submission = &set->items[i];

		standing->ages[i] = age_of(ages, submission->path);
		standing->states[submission->state]++;
		if (submission->state == SUBMISSION_VOTING)
			count_vote(standing, &submission->meta, submission_set_load(set, i),
				   standing->ages[i]);
	}
}

static void standing_release(struct standing *standing)
{
	free(standing->scores);
	free(standing->ages);
	free(standing->misfits);
	names_release(&standing->submitters);
	names_release(&standing->architectures);
}

static void add_age(struct table *table, const char *key, const char *words, struct age age)
{
	if (!age.known)
		table_add_fact(table, key, words, UNKNOWN);
	else
		table_add_fact(table, key, words, AS_DAYS(age.days, age.exact));
}

static void add_summary(struct table *table, const struct submission_set *set,
			const struct standing *standing)
{
	const size_t *states = standing->states;
	const struct {
		const char *key, *words;
		size_t count;
		bool usual;
	} counts[] = {
		{"submissions", "submissions", set->count, true},
		{"withdrawn", "withdrawn", states[SUBMISSION_WITHDRAWN], false},
		{"faulty", "faulty", states[SUBMISSION_FAULTY], false},
		{"unresolved", "await symbols", states[SUBMISSION_UNRESOLVED], true},
		{"complete", "complete", standing->complete, true},
		{"with_lines", "have lines", standing->with_lines, true},
		{"anonymous", "anonymous", standing->anonymous, false},
		{"submitters", "named submitters", standing->submitters.count, true},
	};
	struct string_list synonyms = {0}, architectures = {0};

	for (size_t i = 1; i < set->binaries.count; i++)
		string_list_add(&synonyms, set->binaries.items[i]);
	for (name_id i = 0; i < standing->architectures.count; i++)
		string_list_add(&architectures, names_text(&standing->architectures, i));
	string_list_sort(&architectures);
	table_begin_facts(table, "summary", "Binary");
	table_add_fact(table, "binary", "name", AS_TEXT(set->binaries.items[0]));
	table_add_list(table, "synonyms", "synonyms", &synonyms);
	for (size_t i = 0; i < COUNT_OF(counts); i++)
		if (table->as_json || counts[i].usual || counts[i].count)
			table_add_fact(table, counts[i].key, counts[i].words,
				       AS_COUNT(counts[i].count));
	table_add_list(table, "architectures", "architectures", &architectures);
	add_age(table, "newest", "newest", standing->newest);
	add_age(table, "oldest", "oldest", standing->oldest);
	table_add_fact(table, "score", "median score",
		       AS_RATIO(standing->median.touched, standing->median.fewest));
	string_list_release(&synonyms);
	string_list_release(&architectures);
}

static void add_need(struct table *table, const char *problem, const char *remedy)
{
	table_begin_row(table);
	table_add_fact(table, "problem", "problem", AS_TEXT(problem));
	table_add_fact(table, "remedy", "remedy", AS_TEXT(remedy));
}

static void add_needs(struct table *table, const struct submission_set *set,
		      const struct standing *standing)
{
	const struct policy *policy = &set->reader->policy;
	const size_t voting = standing->states[SUBMISSION_VOTING];
	const struct {
		bool applies;
		const char *problem, *remedy;
	} needs[] = {
		{!voting, "no usable submission", "record a workload with prof-record"},
		{voting && !standing->with_runs, "no runs",
		 "static call graphs gain nothing; record a workload"},
		{standing->submitters.count + standing->anonymous == 1, "one submitter",
		 "ask someone else for a profile of their own use"},
		{!standing->submitters.count && standing->anonymous > 1, "no named submitter",
		 "all may be one person's; submit with --submitter"},
		{voting && standing->exported == voting, "exported symbols only",
		 "record with debug files, or with prof-record --unresolved"},
		{standing->with_runs && !standing->complete && standing->exported < voting,
		 "samples only", "prof-record finds every function that runs"},
		{standing->complete && is_minority(standing->complete, standing->with_runs),
		 "mostly samples", "so few complete profiles are used only in part; record more"},
		{standing->median.touched > POOR_RATIO * standing->median.fewest,
		 "workloads differ", "the others predict a typical run poorly; add more workloads"},
		{standing->newest.days > policy->max_age_days / 2, "old profiles",
		 "the newest is over halfway to max_age_days; record again"},
		{standing->with_runs && !standing->with_lines, "no lines",
		 "compilers need a profile of a build with debug information"},
		{standing->states[SUBMISSION_UNRESOLVED], "awaiting symbols",
		 "give profiledb resolve the debug files"},
		{standing->states[SUBMISSION_FAULTY], "faulty submissions",
		 "profiledb check names the faults"},
	};

	table_begin_rows(table, "needs", "What it needs");
	for (size_t i = 0; i < COUNT_OF(needs); i++)
		if (needs[i].applies)
			add_need(table, needs[i].problem, needs[i].remedy);
	for (size_t i = 0; i < standing->misfit_count; i++) {
		char *remedy = xasprintf("withdraw %s if it is of another program",
					 names_text(&set->names, standing->misfits[i].source));

		add_need(table, "fits no other", remedy);
		free(remedy);
	}
}

static void add_submission(struct table *table, const struct submission *submission,
			   struct score score, struct age age)
{
	static const char *const states[SUBMISSION_STATES] = {"voting", "withdrawn", "unresolved",
							      "faulty"};
	const struct meta *meta = &submission->meta;

	table_begin_row(table);
	table_add_fact(table, "path", "submission",
		       AS_TEXT(table->as_json ? submission->path : base_name(submission->path)));
	table_add_fact(table, "submitter", "submitter", AS_JSON(meta_get(meta, "submitter")));
	table_add_fact(table, "state", "state", AS_TEXT(states[submission->state]));
	if (table->as_json) {
		table_add_fact(table, "architecture", NULL,
			       AS_JSON(meta_get(meta, "architecture")));
		table_add_fact(table, "complete", NULL, AS_FLAG(meta_complete(meta)));
		table_add_fact(table, "lines", NULL, AS_FLAG(has_true_lines(meta)));
	}
	add_age(table, "age", "age", age);
	table_add_fact(table, "touched", "touched",
		       score.fewest ? AS_COUNT(score.touched) : UNKNOWN);
	table_add_fact(table, "fewest", "fewest", score.fewest ? AS_COUNT(score.fewest) : UNKNOWN);
	table_add_fact(table, "score", "score", AS_RATIO(score.touched, score.fewest));
}

static void write_binary(struct submission_set *set, const struct annotations *ages, bool as_json,
			 FILE *stream)
{
	struct table table = {.as_json = as_json};
	struct standing standing;

	standing_init(&standing, set, ages);
	add_summary(&table, set, &standing);
	add_needs(&table, set, &standing);
	table_begin_rows(&table, "submissions", "Pages touched under the consensus of the others");
	for (size_t i = 0; i < set->count; i++)
		add_submission(&table, &set->items[i], standing.scores[i], standing.ages[i]);
	table_write(&table, stream);
	table_release(&table);
	standing_release(&standing);
}

/* Each binary is a report of its own, so that memory never holds more than one. */
void database_status_write(struct submission_set *set, const struct annotations *ages, bool as_json,
			   FILE *stream)
{
	if (as_json)
		fputs("{\"binaries\": [\n", stream);
	for (bool first = true; submission_set_next(set); first = false) {
		if (!first)
			fputs(as_json ? ",\n" : "\n", stream);
		write_binary(set, ages, as_json, stream);
	}
	if (as_json)
		fputs("]}\n", stream);
}
