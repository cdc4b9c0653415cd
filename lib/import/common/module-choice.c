#include "import/common/module-choice.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/output.h"
#include "base/text.h"
#include "profile/write.h"

enum {
	MODULES_IN_A_MESSAGE = 8
};

bool module_is_orderable(const char *path)
{
	const char *name = base_name(path);

	return *name && !(*path == '[' && path[1]) && !equal(path, "???") &&
	       !after_prefix(path, "//anon") && !after_prefix(path, "/memfd:") &&
	       !after_prefix(name, "vmlinux") && !ends_with(name, ".ko") && !strstr(name, ".ko.") &&
	       !(after_prefix(name, "perf-") && ends_with(name, ".map"));
}

static bool same_file(const char *a, const char *b)
{
	struct stat first, second;

	return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

/* The lower the better, and 0 for no match. A copy from another machine matches by its name. */
static int match_rank(const char *path, const char *wanted)
{
	if (!strchr(wanted, '/'))
		return equal(base_name(path), wanted);
	if (equal(path, wanted) || same_file(path, wanted))
		return 1;

	char *real = realpath(wanted, NULL);
	const bool namesake = equal(base_name(path), base_name(wanted)) ||
			      (real && equal(base_name(path), base_name(real)));

	free(real);
	return namesake ? 2 : 0;
}

bool module_matches(const char *path, const char *wanted)
{
	return match_rank(path, wanted);
}

static int compare_shares(const void *first, const void *second)
{
	const struct module_share *a = first, *b = second;

	if (a->cost != b->cost)
		return COMPARE(b->cost, a->cost);
	return a->sightings != b->sightings ? COMPARE(b->sightings, a->sightings)
					    : strcmp(a->path, b->path);
}

/* Returns what turns a cost into a percentage. */
static double sort_shares(struct module_share *shares, size_t count)
{
	double total = 0;

	sort_array(shares, count, sizeof *shares, compare_shares);
	for (size_t i = 0; i < count; i++)
		total += (double)shares[i].cost;
	return total > 0 ? 100 / total : 0;
}

static char *summary(const struct module_share *shares, size_t count, double percent)
{
	struct buffer text = {0};

	for (size_t i = 0; i < count && i < MODULES_IN_A_MESSAGE; i++)
		buffer_printf(&text, "%s%s (%.1f%%)", i ? ", " : "", base_name(shares[i].path),
			      (double)shares[i].cost * percent);
	if (count > MODULES_IN_A_MESSAGE)
		buffer_printf(&text, " and %zu more", count - MODULES_IN_A_MESSAGE);
	if (!count)
		buffer_add_string(&text, "no module");
	return buffer_detach(&text);
}

const struct module_share *modules_choose(struct module_share *shares, size_t count,
					  const char *wanted, const char *input,
					  struct error *error)
{
	const double percent = sort_shares(shares, count);
	const struct module_share *chosen = NULL;
	size_t candidates = 0;
	int best = 0;

	for (size_t i = 0; i < count; i++) {
		const int rank = wanted ? match_rank(shares[i].path, wanted)
					: module_is_orderable(shares[i].path);

		if (rank && (!chosen || rank < best)) {
			chosen = &shares[i];
			best = rank;
			candidates = 0;
		}
		candidates += rank && rank == best;
	}
	if (candidates > 1)
		diag_warn("%s: taking %s, the busiest of %zu binaries at %.1f%%; --binary chooses",
			  input, chosen->path, candidates, (double)chosen->cost * percent);
	if (!chosen) {
		char *found = summary(shares, count, percent);

		error_set(error, STATUS_BAD_INPUT, "%s: nothing in %s; it has %s", input,
			  wanted ? wanted : "a user-space binary", found);
		free(found);
	}
	return chosen;
}

bool modules_list(struct module_share *shares, size_t count, const char *path, struct error *error)
{
	const double percent = sort_shares(shares, count);
	struct buffer name = {0};
	struct output output;

	if (!output_open(&output, path, error))
		return false;
	for (size_t i = 0; i < count; i++) {
		buffer_reset(&name);
		buffer_add_printable(&name, shares[i].path);
		fprintf(output.stream, "%6.2f%% %15" PRIu64 "  %s\n",
			(double)shares[i].cost * percent, shares[i].cost, name.text);
	}
	buffer_release(&name);
	return output_commit(&output, error);
}

struct saved_modules {
	struct names paths;
	struct by_name last_copies; /* for a path that was wanted again, the last number given */
};

/* The caller frees it. */
static char *unused_path(struct saved_modules *saved, const char *directory, const char *name)
{
	char *path = xasprintf("%s/%s.profdata", directory, name);
	const name_id wanted = names_find(&saved->paths, path, strlen(path));
	const uint32_t last = by_name_get(&saved->last_copies, wanted);

	for (size_t copy = last == NONE ? 1 : last;
	     names_find(&saved->paths, path, strlen(path)) != NONE;) {
		free(path);
		path = xasprintf("%s/%s~%zu.profdata", directory, name, ++copy);
		by_name_set(&saved->last_copies, wanted, copy);
	}
	names_intern(&saved->paths, path, strlen(path));
	return path;
}

static bool save(const struct profile *profile, const char *directory, struct saved_modules *saved,
		 struct error *error)
{
	if (mkdir(directory, 0777) != 0 && errno != EEXIST)
		return fail_system(error, "%s: cannot make the directory: %s", directory,
				   strerror(errno));

	char *binary = meta_get_string(&profile->meta, "binary");
	char *path = unused_path(saved, directory, binary ? base_name(binary) : "unknown");
	const bool ok = profile_save(profile, path, error);

	free(path);
	free(binary);
	return ok;
}

bool modules_save_all(struct module_share *shares, size_t count, module_converter *convert,
		      void *context, const char *directory, size_t *saved, struct error *error)
{
	struct saved_modules files = {0};
	bool ok = true;

	sort_shares(shares, count);
	for (size_t i = 0; ok && i < count; i++) {
		struct names names = {0};
		struct profile profile;

		profile_init(&profile, &names);
		ok = !convert(context, &shares[i], &profile) ||
		     save(&profile, directory, &files, error);
		profile_release(&profile);
		names_release(&names);
	}
	*saved = files.paths.count;
	names_release(&files.paths);
	by_name_release(&files.last_copies);
	return ok;
}
