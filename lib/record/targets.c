#include "record/targets.h"

#include <errno.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "binary/debuginfo.h"
#include "import/common/module-choice.h"
#include "record/asm-labels.h"
#include "record/resources.h"

static bool same_content(const struct stat *a, const struct stat *b)
{
	return a->st_size == b->st_size && a->st_mtim.tv_sec == b->st_mtim.tv_sec &&
	       a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

static uint64_t *number_of(struct targets *targets, const char *path, uint64_t inode)
{
	return map_at(&targets->by_file, inode, names_intern(&targets->paths, path, strlen(path)));
}

/* NULL if the file cannot be reached. */
static struct target *find_or_add(struct targets *targets, const char *path, const char *access,
				  bool *added)
{
	struct stat file;

	*added = false;
	if (stat(access, &file) != 0)
		return NULL;

	uint64_t *number = number_of(targets, path, file.st_ino);
	struct target *target = *number ? targets->all[*number - 1] : NULL;

	if (target && same_content(&target->file, &file))
		return target;
	target = xcalloc(1, sizeof *target);
	target->path = xstrdup(path);
	target->file = file;
	GROW(targets->all, targets->capacity, targets->count + 1);
	targets->all[targets->count++] = target;
	*number = targets->count;
	*added = true;
	return target;
}

static void want(struct target *target)
{
	target->wanted = true;
	target->has_doubtful_labels = !labels_resolve(&target->binary);
	target->coverage = xcalloc(target->binary.function_count, sizeof *target->coverage);
	/* It may have been opened through /proc. */
	free(target->binary.path);
	target->binary.path = xstrdup(target->path);
}

static bool open_named(struct target *target, const char *access, struct error *error)
{
	target->unreadable = !binary_open_with_symbols(&target->binary, access, error);
	if (!target->unreadable)
		want(target);
	return target->wanted;
}

bool targets_require(struct targets *targets, const char *path, struct error *error)
{
	char *real = realpath(path, NULL);
	bool added;
	struct target *target = real ? find_or_add(targets, real, real, &added) : NULL;

	free(real);
	if (!target)
		return fail_errno(error, "%s: cannot open", path);
	return !added || open_named(target, target->path, error);
}

void targets_foresee(struct targets *targets, const char *path)
{
	struct error error = {0};

	if (!targets_require(targets, path, &error))
		diag_warn("%s", error.message);
	error_release(&error);
}

bool target_is_named(const struct target *target, const char *name)
{
	if (module_matches(target->path, name))
		return true;
	if (strchr(name, '/'))
		return false;

	/* People know ld and libz.so.1 by the links that lie beside the files. */
	char *link = xasprintf("%.*s%s", (int)(base_name(target->path) - target->path),
			       target->path, name);
	struct stat file;
	const bool linked = stat(link, &file) == 0 && file.st_dev == target->file.st_dev &&
			    file.st_ino == target->file.st_ino;

	free(link);
	return linked;
}

static void consider_named(struct targets *targets, struct target *target, const char *access)
{
	struct error error = {0};

	for (size_t i = 0; i < targets->name_count; i++) {
		if (target_is_named(target, targets->names[i])) {
			if (!open_named(target, access, &error))
				diag_warn("%s", error.message);
			break;
		}
	}
	error_release(&error);
}

static bool is_library(const char *name)
{
	return ends_with(name, ".so") || strstr(name, ".so.");
}

static void consider_unnamed(struct targets *targets, struct target *target, const char *access)
{
	const char *name = base_name(target->path);
	struct error error = {0};

	if (targets->scope == SCOPE_PROGRAMS && is_library(name))
		return;
	errno = 0;
	target->unreadable = !binary_open(&target->binary, access, &error);
	if (target->unreadable && resources_ran_short())
		diag_warn("%s", error.message);
	error_release(&error);
	if (target->unreadable)
		return;
	binary_find_symbols(&target->binary, NULL);
	if (target->binary.symbol_source != SYMBOLS_DYNAMIC && target->binary.function_count) {
		want(target);
	} else {
		names_intern(&targets->stripped, name, strlen(name));
		binary_release(&target->binary);
	}
}

struct target *targets_find(struct targets *targets, pid_t thread, const struct code_range *range)
{
	char *access = module_is_orderable(range->path) ? procfs_mapped_file(thread, range) : NULL;
	bool added = false;
	struct target *target = access ? find_or_add(targets, range->path, access, &added) : NULL;

	if (added)
		(targets->scope == SCOPE_NAMED ? consider_named : consider_unnamed)(targets, target,
										    access);
	free(access);

	/* The file may have been removed or replaced since it was opened. */
	const uint64_t number = *number_of(targets, range->path, range->inode);

	target = number ? targets->all[number - 1] : target;
	if (target)
		target->mapped = true;
	return target;
}

bool targets_require_mapped(struct targets *targets, pid_t process, struct error *error)
{
	struct code_ranges code;
	bool any = false, refused = false;

	procfs_code(process, &code);
	for (size_t i = 0; i < code.count; i++) {
		const struct target *target = targets_find(targets, process, &code.ranges[i]);

		any |= target && target->wanted;
		refused |= target && target->unreadable;
	}
	code_ranges_release(&code);
	/* What has been named and is not there yet may be loaded later, or run by a child. */
	return any || !refused || fail(error, "nothing to profile in process %d", process);
}

void target_lapse(struct target *target, const char *reason)
{
	target->partial = true;
	if (!target->lapse)
		target->lapse = reason;
}

bool target_was_overwritten(const struct target *target)
{
	struct stat file;

	return stat(target->path, &file) == 0 && file.st_dev == target->file.st_dev &&
	       file.st_ino == target->file.st_ino && !same_content(&target->file, &file);
}

bool target_open(struct target *target)
{
	struct error error = {0};
	struct stat file;

	errno = 0;
	if (!target->binary.elf && !target->unreadable)
		target->unreadable = stat(target->path, &file) != 0 ||
				     file.st_ino != target->file.st_ino ||
				     (!binary_open(&target->binary, target->path, &error) &&
				      !resources_ran_short());
	error_release(&error);
	return target->binary.elf && !target->unreadable;
}

void targets_work_ahead(struct targets *targets)
{
	size_t functions = 500;

	for (size_t i = 0; i < targets->count; i++) {
		struct target *target = targets->all[i];

		if (target->callees.waiting_count && !target_was_overwritten(target))
			functions -= callees_find(&target->callees, functions);
	}
}

void targets_release(struct targets *targets)
{
	for (size_t i = 0; i < targets->count; i++) {
		struct target *target = targets->all[i];

		callees_release(&target->callees);
		binary_release(&target->binary);
		map_release(&target->first_calls);
		map_release(&target->after_traps);
		free(target->coverage);
		free(target->path);
		free(target);
	}
	free(targets->all);
	map_release(&targets->by_file);
	names_release(&targets->paths);
	names_release(&targets->stripped);
}
