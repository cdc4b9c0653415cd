#include "record/cgroup.h"

#include <dirent.h>
#include <mntent.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/paths.h"
#include "base/subprocess.h"
#include "base/text.h"

void cgroup_add_processes(struct pid_list *list, const char *directory)
{
	char *path = xasprintf("%s/cgroup.procs", directory);
	DIR *entries = opendir(directory);

	pid_list_read(list, path);
	free(path);
	for (const struct dirent *entry; entries && (entry = readdir(entries));) {
		if (entry->d_type != DT_DIR || equal(entry->d_name, ".") ||
		    equal(entry->d_name, ".."))
			continue;
		path = xasprintf("%s/%s", directory, entry->d_name);
		cgroup_add_processes(list, path);
		free(path);
	}
	if (entries)
		closedir(entries);
}

/* systemd names a cgroup from the root of the unified hierarchy, wherever that is mounted. */
static char *find_mounted(const char *cgroup)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	char *directory = NULL;

	for (const struct mntent *mount; mounts && !directory && (mount = getmntent(mounts));)
		if (equal(mount->mnt_type, "cgroup2") && directory_has(mount->mnt_dir, cgroup))
			directory = xasprintf("%s%s", mount->mnt_dir, cgroup);
	if (mounts)
		endmntent(mounts);
	return directory;
}

char *cgroup_of_unit(const char *unit, bool user, struct error *error)
{
	const char *manager = user ? "--user" : "--system";
	const char *const command[] = {"systemctl", manager, "show", "--property=ControlGroup",
				       "--value",   "--",    unit,   NULL};
	struct buffer answer = {0};
	const bool answered = subprocess_capture(command, &answer);
	char *cgroup = buffer_detach(&answer), *directory = NULL;

	cgroup[strcspn(cgroup, "\n")] = '\0';
	if (!answered)
		error_set(error, STATUS_BAD_INPUT, "%s: systemctl %s show failed for this unit",
			  unit, manager);
	else if (!*cgroup)
		error_set(error, STATUS_BAD_INPUT, "%s: no such %s unit is running", unit,
			  user ? "user" : "system");
	else if (!(directory = find_mounted(cgroup)))
		error_set(error, STATUS_BAD_INPUT,
			  "%s: no cgroup2 file system has %s; give its directory with --cgroup",
			  unit, cgroup);
	free(cgroup);
	return directory;
}
