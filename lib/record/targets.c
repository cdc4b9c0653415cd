#include "record/targets.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "binary/debuginfo.h"
#include "record/function-bounds.h"
#include "record/resources.h"

static bool same_content(const struct stat *a, const struct stat *b)
{
	return a->st_size == b->st_size && a->st_mtim.tv_sec == b->st_mtim.tv_sec &&
	       a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

/* A lack of descriptors or memory may pass, so it leaves the module untried. */
static void open_file(struct module *module)
{
	struct stat file;

	errno = 0;
	error_release(&module->failure);
	module->opened = module->access_path && stat(module->access_path, &file) == 0 &&
			 file.st_ino == module->file.st_ino &&
			 binary_open(&module->binary, module->access_path, &module->failure);
	module->tried = module->opened || !resources_ran_short();
}

void targets_init(struct targets *targets, struct module_cache *modules)
{
	targets->modules = modules;
	modules->wanted = "";
	modules->open = open_file;
}

/* NULL if the file cannot be reached. */
static struct module *find_or_add(struct targets *targets, const char *path,
				  const char *access_path, bool *added)
{
	struct stat file;

	*added = false;
	if (stat(access_path, &file) != 0)
		return NULL;

	struct module *module = module_cache_find_file(targets->modules, path, file.st_ino);
	char *copy = xstrdup(access_path);

	*added = !module || !same_content(&module->file, &file);
	if (*added)
		module = module_cache_add_file(targets->modules, path, &file);
	/* An earlier path may lead through a process that has ended. */
	free(module->access_path);
	module->access_path = copy;
	return module;
}

static void make_target(const struct targets *targets, struct module *module, bool unresolved)
{
	/* Without debug information, any block may turn out to hold an inlined function. */
	const bool all_blocks = unresolved && targets->blocks == BLOCKS_INLINED;

	module->tried = module->opened = true;
	module->coverage = coverage_new(&module->binary, all_blocks ? BLOCKS_ALL : targets->blocks);
	module->coverage->unresolved = unresolved;
	module->coverage->counts = targets->counts;
	module->counted = true;
	/* It may have been opened through /proc. */
	free(module->binary.path);
	module->binary.path = xstrdup(module->path);
}

/* The module is open. */
static bool make_unresolved_target(const struct targets *targets, struct module *module,
				   struct error *error)
{
	struct binary *binary = &module->binary;

	if (!binary->build_id)
		return fail(error,
			    "%s has no build-id, so prof-resolve could never find its symbols; "
			    "link it with --build-id, or record it without --unresolved",
			    module->path);

	const uint64_t unknown = function_bounds_add(binary);

	if (!binary->function_count)
		return fail(error, "%s has no .eh_frame section to tell where its functions are",
			    module->path);
	if (unknown)
		diag_warn("%s: %" PRIu64 " bytes of code are not in .eh_frame, so only samples can "
			  "show that they ran",
			  module->path, unknown);
	make_target(targets, module, true);
	module->coverage->has_unknown_code = unknown;
	return true;
}

/* The module is open, and its symbols are not to be sought. */
static bool make_target_as_it_is(const struct targets *targets, struct module *module,
				 struct error *error)
{
	if (!targets->own_symbols || !binary_has_every_symbol(&module->binary))
		return make_unresolved_target(targets, module, error);
	make_target(targets, module, false);
	return true;
}

static bool open_named(const struct targets *targets, struct module *module, struct error *error)
{
	if (targets->unresolved) {
		module->tried = module->opened =
			binary_open(&module->binary, module->access_path, error);
		return module->opened && make_target_as_it_is(targets, module, error);
	}
	if (binary_open_profiled(&module->binary, module->access_path, error))
		make_target(targets, module, false);
	return module->counted;
}

bool targets_require(struct targets *targets, const char *path, struct error *error)
{
	char *real = realpath(path, NULL);
	bool added;
	struct module *module = real ? find_or_add(targets, real, real, &added) : NULL;

	free(real);
	if (!module)
		return fail_errno(error, "%s: cannot open", path);
	return !added || open_named(targets, module, error);
}

void targets_precheck(struct targets *targets, const char *path)
{
	struct error error = {0};

	if (!targets_require(targets, path, &error))
		diag_warn("%s", error.message);
	error_release(&error);
}

static bool leads_to(const char *path, const struct module *module, struct stat *file)
{
	return stat(path, file) == 0 && file->st_dev == module->file.st_dev &&
	       file->st_ino == module->file.st_ino;
}

bool target_is_named(const struct module *module, const char *name)
{
	if (module_matches(module->path, name))
		return true;
	if (strchr(name, '/'))
		return false;

	/* People know ld and libz.so.1 by the links that lie beside the files. */
	char *link = xasprintf("%.*s%s", (int)(base_name(module->path) - module->path),
			       module->path, name);
	const bool linked = leads_to(link, module, &(struct stat){0});

	free(link);
	return linked;
}

static void consider_named(const struct targets *targets, struct module *module)
{
	for (size_t i = 0; i < targets->name_count; i++) {
		if (target_is_named(module, targets->names[i])) {
			if (!open_named(targets, module, &module->failure))
				diag_warn("%s", module->failure.message);
			return;
		}
	}
}

static bool is_library(const char *name)
{
	return ends_with(name, ".so") || strstr(name, ".so.");
}

static void consider_unnamed(struct targets *targets, struct module *module)
{
	const char *name = base_name(module->path);

	if (targets->scope == SCOPE_PROGRAMS && is_library(name))
		return;
	if (!module_binary(module)) {
		if (!module->tried && module->failure.message)
			diag_warn("%s", module->failure.message);
		return;
	}
	if (targets->unresolved) {
		if (!make_target_as_it_is(targets, module, &module->failure))
			diag_warn("%s", module->failure.message);
		return;
	}
	binary_find_symbols(&module->binary, NULL);
	if (module->binary.symbol_source != SYMBOLS_DYNAMIC && module->binary.function_count)
		make_target(targets, module, false);
	else
		names_intern(&targets->stripped, name, strlen(name));
}

struct module *targets_find(struct targets *targets, pid_t thread, const struct code_range *range)
{
	char *access = module_is_orderable(range->path) ? procfs_mapped_file(thread, range) : NULL;
	bool added = false;
	struct module *module = access ? find_or_add(targets, range->path, access, &added) : NULL;

	free(access);
	if (added && targets->scope == SCOPE_NAMED)
		consider_named(targets, module);
	else if (added)
		consider_unnamed(targets, module);

	/* The file may have been removed or replaced since it was opened. */
	struct module *known = module_cache_find_file(targets->modules, range->path, range->inode);

	module = known ? known : module;
	if (module)
		module->mapped = true;
	return module;
}

bool targets_require_mapped(struct targets *targets, pid_t process, struct error *error)
{
	struct code_ranges code;
	bool any = false, refused = false;

	procfs_code(process, &code);
	for (size_t i = 0; i < code.count; i++) {
		const struct module *module = targets_find(targets, process, &code.ranges[i]);

		any |= module && module->counted;
		refused |= module && module->failure.message;
	}
	code_ranges_release(&code);
	/* What has been named and is not there yet may be loaded later, or run by a child. */
	return any || !refused || fail(error, "nothing to profile in process %d", process);
}

bool target_is_at_its_path(const struct module *module)
{
	return leads_to(module->path, module, &(struct stat){0});
}

bool target_was_overwritten(const struct module *module)
{
	struct stat file;

	return leads_to(module->path, module, &file) && !same_content(&module->file, &file);
}

void targets_find_callees(struct targets *targets)
{
	size_t functions = 500;

	for (size_t i = 0; i < targets->modules->count; i++) {
		struct module *module = targets->modules->modules[i];

		if (module->coverage && module->coverage->callees.waiting_count &&
		    !target_was_overwritten(module))
			functions -= static_callees_find(&module->coverage->callees, functions);
	}
}

void targets_release(struct targets *targets)
{
	for (size_t i = 0; targets->modules && i < targets->modules->count; i++) {
		struct module *module = targets->modules->modules[i];

		coverage_free(module->coverage);
		map_release(&module->after_traps);
		free(module->access_path);
	}
	names_release(&targets->stripped);
}
