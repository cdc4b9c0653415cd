#include "report/database-status.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "merge/line-table.h"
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

/* Of one binary. Only the first two arrays and the states include submissions that do not vote. */
struct census {
	struct score *scores;
	struct age *ages;
	size_t states[SUBMISSION_STATES];
	size_t anonymous, with_runs, complete, with_lines, exported;
	struct names submitters, architectures;
	struct age newest, oldest;
	struct score median;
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

static void count_vote(struct census *census, const struct meta *meta, const struct graph *graph,
		       struct age age)
{
	const bool ran = graph && graph_has_runs(graph);

	census->anonymous += !collect(&census->submitters, meta, "submitter");
	collect(&census->architectures, meta, "architecture");
	census->with_runs += ran;
	census->complete += ran && meta_complete(meta);
	census->with_lines += has_true_lines(meta);
	census->exported += says(meta, "symbols", "exported");
	if (age.known && (!census->newest.known || age.days < census->newest.days))
		census->newest = age;
	if (age.known && (!census->oldest.known || age.days > census->oldest.days))
		census->oldest = age;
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

static void census_init(struct census *census, struct submission_set *set,
			const struct annotations *ages)
{
	*census = (struct census){.scores = held_out_scores(set),
				  .ages = xcalloc(set->count, sizeof *census->ages)};
	census->median = median_score(census->scores, set->count);
	for (size_t i = 0; i < set->count; i++) {
		const struct submission *submission = &set->items[i];

		census->ages[i] = age_of(ages, submission->path);
		census->states[submission->state]++;
		if (submission->state == SUBMISSION_VOTING)
			count_vote(census, &submission->meta, submission_set_load(set, i),
				   census->ages[i]);
	}
}

static void census_release(struct census *census)
{
	free(census->scores);
	free(census->ages);
	names_release(&census->submitters);
	names_release(&census->architectures);
}

static void add_age(struct table *table, const char *key, const char *words, struct age age)
{
	if (!age.known)
		table_add_fact(table, key, words, UNKNOWN);
	else
		table_add_fact(table, key, words, AS_DAYS(age.days, age.exact));
}

static void add_summary(struct table *table, const struct submission_set *set,
			const struct census *census)
{
	const size_t *states = census->states;
	const struct {
		const char *key, *words;
		size_t count;
		bool usual;
	} counts[] = {
		{"submissions", "submissions", set->count, true},
		{"withdrawn", "withdrawn", states[SUBMISSION_WITHDRAWN], false},
		{"faulty", "faulty", states[SUBMISSION_FAULTY], false},
		{"unresolved", "await symbols", states[SUBMISSION_UNRESOLVED], true},
		{"complete", "complete", census->complete, true},
		{"with_lines", "have lines", census->with_lines, true},
		{"anonymous", "anonymous", census->anonymous, false},
		{"submitters", "named submitters", census->submitters.count, true},
	};
	struct string_list synonyms = {0}, architectures = {0};

	for (size_t i = 1; i < set->binaries.count; i++)
		string_list_add(&synonyms, set->binaries.items[i]);
	for (name_id i = 0; i < census->architectures.count; i++)
		string_list_add(&architectures, names_text(&census->architectures, i));
	string_list_sort(&architectures);
	table_begin_facts(table, "summary", "Binary");
	table_add_fact(table, "binary", "name", AS_TEXT(set->binaries.items[0]));
	table_add_list(table, "synonyms", "synonyms", &synonyms);
	for (size_t i = 0; i < COUNT_OF(counts); i++)
		if (table->as_json || counts[i].usual || counts[i].count)
			table_add_fact(table, counts[i].key, counts[i].words,
				       AS_COUNT(counts[i].count));
	table_add_list(table, "architectures", "architectures", &architectures);
	add_age(table, "newest", "newest", census->newest);
	add_age(table, "oldest", "oldest", census->oldest);
	table_add_fact(table, "score", "median score",
		       AS_RATIO(census->median.touched, census->median.fewest));
	string_list_release(&synonyms);
	string_list_release(&architectures);
}

static void add_needs(struct table *table, const struct census *census, const struct policy *policy)
{
	const size_t voting = census->states[SUBMISSION_VOTING];
	const struct {
		bool applies;
		const char *lack, *remedy;
	} needs[] = {
		{!voting, "no usable submission", "record a workload with prof-record"},
		{voting && !census->with_runs, "no runs",
		 "static call graphs gain nothing; record a workload"},
		{census->submitters.count + census->anonymous == 1, "one submitter",
		 "ask someone else for a profile of their own use"},
		{!census->submitters.count && census->anonymous > 1, "no named submitter",
		 "all may be one person's; submit with --submitter"},
		{voting && census->exported == voting, "exported symbols only",
		 "record with debug files, or with prof-record --unresolved"},
		{census->with_runs && !census->complete && census->exported < voting,
		 "samples only", "prof-record finds every function that runs"},
		{census->median.touched > POOR_RATIO * census->median.fewest, "workloads differ",
		 "the others predict a typical run poorly; add more workloads"},
		{census->newest.days > policy->max_age_days / 2, "old profiles",
		 "the newest is over halfway to max_age_days; record again"},
		{census->with_runs && !census->with_lines, "no lines",
		 "compilers need a profile of a build with debug information"},
		{census->states[SUBMISSION_UNRESOLVED], "awaiting symbols",
		 "give profiledb resolve the debug files"},
		{census->states[SUBMISSION_FAULTY], "faulty submissions",
		 "profiledb check names the faults"},
	};

	table_begin_rows(table, "needs", "What it needs");
	for (size_t i = 0; i < COUNT_OF(needs); i++) {
		if (!needs[i].applies)
			continue;
		table_begin_row(table);
		table_add_fact(table, "problem", "problem", AS_TEXT(needs[i].lack));
		table_add_fact(table, "remedy", "remedy", AS_TEXT(needs[i].remedy));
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
	struct census census;

	census_init(&census, set, ages);
	add_summary(&table, set, &census);
	add_needs(&table, &census, &set->reader->policy);
	table_begin_rows(&table, "submissions", "Pages touched under the consensus of the others");
	for (size_t i = 0; i < set->count; i++)
		add_submission(&table, &set->items[i], census.scores[i], census.ages[i]);
	table_write(&table, stream);
	table_release(&table);
	census_release(&census);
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
