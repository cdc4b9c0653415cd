#include "import/common/module-choice.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/buffer.h"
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

void modules_sort(struct module_share *shares, size_t count)
{
	sort_array(shares, count, sizeof *shares, compare_shares);
}

/* Returns what turns a cost into a percentage. */
static double sort_shares(struct module_share *shares, size_t count)
{
	double total = 0;

	modules_sort(shares, count);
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

void modules_list(struct module_share *shares, size_t count, FILE *stream)
{
	const double percent = sort_shares(shares, count);
	struct buffer path = {0};

	for (size_t i = 0; i < count; i++) {
		buffer_reset(&path);
		buffer_add_printable(&path, shares[i].path);
		fprintf(stream, "%6.2f%% %15" PRIu64 "  %s\n", (double)shares[i].cost * percent,
			shares[i].cost, path.text);
	}
	buffer_release(&path);
}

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

bool module_save(const struct profile *profile, const char *directory, struct saved_modules *saved,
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

void saved_modules_release(struct saved_modules *saved)
{
	names_release(&saved->paths);
	by_name_release(&saved->last_copies);
}
