#include "database/unpack.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "database/consensus-tree.h"
#include "database/path.h"
#include "merge/voting.h"
#include "profile/read.h"
#include "profile/write.h"

struct unpacker {
	struct input *input;
	char *commit;	  /* of the first result */
	char *unfinished; /* the binary whose lines have come, and whose consensus must be next */
	struct error *error;
};

#define refuse(unpacker, ...) input_fail((unpacker)->input, (unpacker)->error, __VA_ARGS__)

/* "# profiledb-job: lines|profile|none MERGER COMMIT:BINARY". The caller frees *binary. */
static bool read_heading(struct unpacker *unpacker, char *text, char **binary, const char **file)
{
	const char *words[5];

	for (size_t i = 0; i < COUNT_OF(words); i++)
		words[i] = strsep(&text, i < 4 ? " " : ":");

	const char *kind = words[2], *merger = words[3], *commit = words[4];

	if (!text || !equal(words[0], "#") || !equal(words[1], "profiledb-job:") || !*commit ||
	    commit[strspn(commit, "0123456789abcdef")])
		return refuse(unpacker, "expected the output of profiledb consensus --job");
	if (!equal(merger, MERGER_VERSION))
		return refuse(unpacker,
			      "a job ran merger %.40s, but this is " MERGER_VERSION
			      "; install one release everywhere",
			      merger);
	if (!unpacker->commit)
		unpacker->commit = xstrdup(commit);
	if (!equal(commit, unpacker->commit))
		return refuse(unpacker, "the results are of more than one plan");
	*file = equal(kind, "none") ? NULL : equal(kind, "lines") ? LINES_FILE : CONSENSUS_FILE;
	if (*file && directory_fault(text, false))
		return refuse(unpacker, "%.300s: %s", text, directory_fault(text, false));
	if (unpacker->unfinished && !equal(text, unpacker->unfinished))
		return refuse(unpacker, "cut short: %.300s has only its lines",
			      unpacker->unfinished);
	*binary = xstrdup(text);
	return true;
}

/* Reading it shows that it came whole. */
static bool copy_profile(struct unpacker *unpacker, const char *file)
{
	struct names names = {0};
	struct profile profile;
	size_t available;
	const char *start = (const char *)input_peek(unpacker->input, 32, &available);

	/* Only a profile that starts with the format line is required to have an end line. */
	if (!after_prefix(start, "# profiledb.format:"))
		return refuse(unpacker, "cut short: no profile follows");
	profile_init(&profile, &names);

	const bool ok = profile_read_next(&profile, unpacker->input, unpacker->error) &&
			profile_save(&profile, file, unpacker->error);

	profile_release(&profile);
	names_release(&names);
	return ok;
}

bool unpack_results(struct input *input, const char *prefix, FILE *results, struct error *error)
{
	struct unpacker unpacker = {.input = input, .error = error};
	size_t number = 1;
	bool ok = true;

	for (struct line line; ok && input_line(input, &line);) {
		if (!line.length)
			continue;

		char *binary = NULL;
		const char *name = NULL;

		ok = read_heading(&unpacker, line.text, &binary, &name);

		char *file = name ? xasprintf("%s.%zu.%s", prefix, number, name) : xstrdup("-");

		ok = ok && (!name || copy_profile(&unpacker, file));
		free(unpacker.unfinished);
		unpacker.unfinished =
			ok && name && equal(name, LINES_FILE) ? xstrdup(binary) : NULL;
		if (ok && !unpacker.unfinished) {
			fprintf(results, "%s\t%s\t%s\n", file, binary, unpacker.commit);
			number++;
		}
		free(binary);
		free(file);
	}
	free(unpacker.unfinished);
	free(unpacker.commit);
	return ok && input_ok(input, error);
}
