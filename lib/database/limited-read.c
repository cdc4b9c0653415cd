#include "database/limited-read.h"

#include <inttypes.h>

#include "base/limits.h"
#include "profile/graph.h"
#include "profile/read.h"

enum {
	/* The fewest bytes that ":0:0", " 0: 1" and " :1" can be written in. */
	FRAME_BYTES = 4,
	COST_BYTES = 5,
	TARGET_BYTES = 3,
	/* Comments, repeated lines and carriage returns are not stored, so input may be larger. */
	MOST_INPUT_RATIO = 4
};

struct usage {
	const struct policy *policy;
	const struct input *input;
	uint64_t input_start;
	size_t frames, records; /* counted so far */
	uint64_t least_bytes, calls;
	uint64_t graph_checked_to;
};

static bool check_limit(uint64_t count, const char *what, const char *setting, uint64_t limit,
			struct error *error)
{
	return count <= limit ||
	       fail(error, "more %s than this database's %s of %" PRIu64, what, setting, limit);
}

static void count_additions(struct usage *usage, const struct profile *profile)
{
	const struct names *names = profile->names;

	while (usage->frames < profile->frame_count)
		usage->least_bytes +=
			FRAME_BYTES + names->entries[profile->frames[usage->frames++].name].length;
	while (usage->records < profile->record_count) {
		const struct record *record = &profile->records[usage->records++];

		usage->calls += record->kind == RECORD_CALL;
		if (record->kind != RECORD_COST)
			usage->least_bytes += TARGET_BYTES + names->entries[record->target].length;
		else if (record->count)
			usage->least_bytes += COST_BYTES;
	}
}

/* A frame makes at most a function, and a record a function and an edge. */
static uint64_t largest_graph(const struct profile *profile)
{
	return profile->frame_count + 2 * (uint64_t)profile->record_count;
}

/* A limit in bytes is not enough: short names take a merge fifty times their size in memory. */
static bool check_graph(const struct profile *profile, uint64_t limit, struct error *error)
{
	struct graph graph = {0};

	if (largest_graph(profile) <= limit)
		return true;
	graph_flatten(&graph, profile);

	const size_t size = graph.node_count + graph.edge_count;

	graph_release(&graph);
	return size <= limit || fail(error,
				     "%zu functions and edges are more than this database's "
				     "max_profile_graph of %" PRIu64,
				     size, limit);
}

static bool watch_submission(void *context, const struct profile *profile, struct error *error)
{
	struct usage *usage = context;
	const struct policy *policy = usage->policy;
	const uint64_t input_bytes = input_offset(usage->input) - usage->input_start;

	count_additions(usage, profile);
	if (!check_limit(usage->least_bytes, "bytes", "max_profile_bytes",
			 policy->max_profile_bytes, error))
		return false;
	if (input_bytes > MOST_INPUT_RATIO * policy->max_profile_bytes + LIMIT_METADATA_BYTES)
		return fail(error,
			    "the text is over %d times this database's max_profile_bytes of "
			    "%" PRIu64 "; prof-meta drops comments and joins repeated lines",
			    MOST_INPUT_RATIO, policy->max_profile_bytes);
	if (largest_graph(profile) <= usage->graph_checked_to)
		return true;
	/* Doubling keeps the time for all the checks linear. */
	usage->graph_checked_to = 2 * largest_graph(profile);
	return check_graph(profile, policy->max_profile_graph, error);
}

bool limited_read_submission(struct profile *profile, struct input *input,
			     const struct policy *policy, struct error *error)
{
	struct usage usage = {.policy = policy,
			      .input = input,
			      .input_start = input_offset(input),
			      .graph_checked_to = policy->max_profile_graph};
	const struct profile_watcher watcher = {watch_submission, &usage};

	return profile_read_watched(profile, input, &watcher, error) &&
	       (check_graph(profile, policy->max_profile_graph, error) ||
		input_fail(input, error, "%s", error->message));
}

static bool watch_consensus(void *context, const struct profile *profile, struct error *error)
{
	struct usage *usage = context;

	count_additions(usage, profile);
	return check_limit(usage->frames, "functions", "max_consensus_functions",
			   usage->policy->voting.max_consensus_functions, error) &&
	       check_limit(usage->calls, "edges", "max_consensus_edges",
			   usage->policy->voting.max_consensus_edges, error);
}

bool limited_read_consensus(struct profile *profile, struct input *input,
			    const struct policy *policy, struct error *error)
{
	struct usage usage = {.policy = policy};
	const struct profile_watcher watcher = {watch_consensus, &usage};

	return profile_read_watched(profile, input, &watcher, error) &&
	       profile_expect_end(input, error);
}
