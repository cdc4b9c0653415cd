#include "database/rebuild.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "database/function-sizes.h"
#include "database/size-limit.h"
#include "database/submission.h"
#include "merge/merge.h"
#include "profile/write.h"

struct rebuild {
	struct reader *reader;
	struct item item; /* the next to be read, if there is more */
	bool more;
	FILE *spool;
};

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

static void read_votes(struct rebuild *rebuild, const char *binary, struct weights *weights)
{
	struct reader *reader = rebuild->reader;
	const struct item *item = &rebuild->item;
	struct profile profile;

	profile_init(&profile, weights->names);
	do {
		profile_reset(&profile);
		if (submission_read(&profile, reader, item) && item->is_submission)
			weights_add(weights, &profile, &reader->error);
		else if (!reader->error.status)
			diag_warn("%s: skipped", item->path);
		rebuild->more = listing_next(&reader->listing, &rebuild->item);
	} while (rebuild->more && !reader->error.status && is_under(item->path, binary));
	profile_release(&profile);
}

static bool merge_votes(struct merge *merge, struct weights *weights, const struct policy *policy,
			struct error *error)
{
	weights_weigh(weights, policy);
	for (size_t i = 0; i < weights->count; i++) {
		const struct vote *vote = &weights->votes[i];
		const struct graph *graph = weights_load(weights, vote, error);

		if (!graph)
			return false;
		merge_add_graph(merge, &vote->meta, graph, vote->weight);
	}
	return !weights->count || (merge_finish(merge, error) &&
				   limit_consensus_size(&merge->result, weights, policy, error) &&
				   cap_function_sizes(&merge->result, weights, error));
}

/* Whether it wrote the file. */
static bool rebuild_binary(struct rebuild *rebuild, const char *binary, const char *file)
{
	struct error *error = &rebuild->reader->error;
	struct names names = {0};
	struct weights weights;
	struct merge merge;

	weights_init(&weights, &names, rebuild->spool);
	merge_init(&merge, MERGE_CONSENSUS, &names);
	read_votes(rebuild, binary, &weights);

	const bool written = !error->status &&
			     merge_votes(&merge, &weights, &rebuild->reader->policy, error) &&
			     merge.result.frame_count && profile_save(&merge.result, file, error);

	merge_release(&merge);
	weights_release(&weights);
	names_release(&names);
	return written;
}

static FILE *open_spool(const char *prefix, struct error *error)
{
	char *path = xasprintf("%s.spool", prefix);
	FILE *spool = fopen(path, "w+");

	if (spool)
		remove(path);
	else
		error_set_errno(error, "%s: cannot create", path);
	free(path);
	return spool;
}

void db_rebuild(struct reader *reader, const char *prefix, FILE *results)
{
	struct rebuild rebuild = {.reader = reader, .spool = open_spool(prefix, &reader->error)};

	rebuild.more = listing_next(&reader->listing, &rebuild.item);
	for (size_t number = 1; rebuild.more && !reader->error.status; number++) {
		char *binary = binary_of(rebuild.item.path);
		char *file = xasprintf("%s.%zu", prefix, number);
		const bool written = rebuild_binary(&rebuild, binary, file);

		if (!reader->error.status)
			fprintf(results, "%s\t%s\n", written ? file : "-", binary);
		free(file);
		free(binary);
	}
	if (rebuild.spool)
		fclose(rebuild.spool);
	/* Nothing that was submitted can have caused it. */
	if (reader->error.status)
		reader->error.status = STATUS_SYSTEM;
}
