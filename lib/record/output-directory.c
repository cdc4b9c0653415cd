#include "record/output-directory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "profile/write.h"

/* The caller frees it. */
static char *unused_path(const char *directory, const char *name)
{
	struct stat status;

	for (size_t number = 1;; number++) {
		char *path = xasprintf("%s/%s@%zu.profdata", directory, name, number);

		if (lstat(path, &status) != 0)
			return path;
		free(path);
	}
}

static bool save_locked(const char *directory, const char *name, const struct profile *profile,
			struct error *error)
{
	char *path = xasprintf("%s/%s.profdata", directory, name);
	char *earlier = unused_path(directory, name);
	const bool moved = rename(path, earlier) == 0;
	const bool ok = moved || errno == ENOENT ? profile_save(profile, path, error)
						 : fail_system(error, "%s: cannot rename to %s: %s",
							       path, earlier, strerror(errno));

	if (moved && !ok)
		rename(earlier, path);
	free(earlier);
	free(path);
	return ok;
}

bool output_directory_save(const char *directory, const char *name, const struct profile *profile,
			   struct error *error)
{
	/* The command may have removed it, as make clean does. */
	mkdir(directory, 0777);

	const int lock = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (lock < 0)
		return fail_system(error, "%s: cannot open: %s", directory, strerror(errno));
	/* Recorders take turns. A file system without locks is no reason to lose the profile. */
	flock(lock, LOCK_EX);

	const bool ok = save_locked(directory, name, profile, error);

	close(lock);
	return ok;
}
