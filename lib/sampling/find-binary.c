/* Finding the very file that a recording was made of. */
#include "sampling/module.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"

bool is_same_build(const char *recorded, const char *actual)
{
	const char *rest = actual ? after_prefix(recorded, actual) : NULL;

	if (rest)
		return !rest[strspn(rest, "0")];
	return actual && strlen(recorded) == 2 * BUILD_ID_BYTES && after_prefix(actual, recorded);
}

/* A linker's new output often gets the inode that the old one gave up, but not its generation. */
static bool is_other_generation(const char *path, uint64_t recorded)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	union {
		long room;
		uint32_t value;
	} generation = {0};
	const bool known = fd >= 0 && ioctl(fd, FS_IOC_GETVERSION, &generation) == 0;

	if (fd >= 0)
		close(fd);
	return known && recorded && generation.value != recorded;
}

/* An inode means something only on the device where it was recorded. cp writes into the old one. */
static bool was_replaced(const struct module *module)
{
	const struct file_identity *identity = &module->identity;
	const time_t recorded_by = module->cache->recorded_by;
	struct stat status;

	return identity->inode && stat(module->path, &status) == 0 &&
	       status.st_dev == makedev(identity->major, identity->minor) &&
	       (status.st_ino != identity->inode ||
		(recorded_by && status.st_mtime > recorded_by) ||
		is_other_generation(module->path, identity->generation));
}

static bool check_build(const struct module *module, const struct binary *binary,
			struct error *error)
{
	if (module->build_id && !is_same_build(module->build_id, binary->build_id))
		return fail(error,
			    "%s has been rebuilt since the recording: its build-id is %s, not %s",
			    binary->path, binary->build_id ? binary->build_id : "missing",
			    module->build_id);
	if (!module->build_id && !module->cache->symfs && equal(binary->path, module->path) &&
	    was_replaced(module))
		return fail(error,
			    "%s has been rebuilt or replaced since the recording, which has no "
			    "build-id for it; if it is the same build, add --symfs /",
			    binary->path);
	return true;
}

/* Frees the path. The failure that is kept is that of the first file that was there. */
static bool try_file(struct module *module, char *path)
{
	struct error error = {0};
	struct stat status;
	bool found = stat(path, &status) == 0 && binary_open(&module->binary, path, &error);

	if (found && !(found = check_build(module, &module->binary, &error)))
		binary_release(&module->binary);
	if (error.message && !module->failure.message)
		module->failure = error;
	else
		error_release(&error);
	free(path);
	return found;
}

static bool try_build_id(struct module *module, const char *root, const char *directory,
			 const char *suffix)
{
	const char *id = module->build_id;

	return root && try_file(module, xasprintf("%s%s/.build-id/%.2s/%s%s", root, directory, id,
						  id + 2, suffix));
}

static bool try_build_id_directories(struct module *module)
{
	const char *symfs = module->cache->symfs, *root = symfs ? symfs : "";

	return module->build_id && (try_build_id(module, symfs, "", "/elf") ||
				    try_build_id(module, getenv("PERF_BUILDID_DIR"), "", "/elf") ||
				    try_build_id(module, getenv("HOME"), "/.debug", "/elf") ||
				    try_build_id(module, root, "/usr/lib", "") ||
				    try_build_id(module, root, "/usr/lib/debug", ""));
}

/* The argument of --binary, if it is a path; or if it is not, a file of that name here. */
static bool try_wanted(struct module *module, bool as_path)
{
	const char *wanted = module->cache->wanted;
	char *path = wanted && module->counted && as_path == (strchr(wanted, '/') != NULL)
			     ? realpath(wanted, NULL)
			     : NULL;

	return path && try_file(module, path);
}

static bool try_recorded_path(struct module *module)
{
	const char *symfs = module->cache->symfs, *path = module->path;

	if (!symfs)
		return try_file(module, xstrdup(path));
	return try_file(module, xasprintf("%s/%s", symfs, path + (*path == '/'))) ||
	       try_file(module, xasprintf("%s/%s", symfs, base_name(path)));
}

bool module_find_binary(struct module *module)
{
	struct error *error = &module->failure;

	if (!module_is_orderable(module->path))
		return fail(error, "%s is not a program or library that a link could order",
			    module->path);
	if (try_wanted(module, true) || try_recorded_path(module) ||
	    try_build_id_directories(module) || (!error->message && try_wanted(module, false))) {
		error_release(error);
		return true;
	}
	if (error->message)
		return false;
	return fail(error, "cannot find %s%s%s; give its path with --binary, or use --symfs",
		    module->path, module->build_id ? " with build-id " : "",
		    module->build_id ? module->build_id : "");
}
